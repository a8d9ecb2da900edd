import io

from tests.support.inside import context_of


def test_a_rewrite_takes_words_out_of_every_version_and_adds_none(memory):
    entry = memory.learn("The kiln is hot. The code is zorbflux.")["entry_id"]
    with context_of(memory).write_everywhere() as work:
        [stored] = work.tx.entries.with_prefix(entry)
        work.tx.versions.revise(stored._replace(importance=5), "amended", "zorbflux matters")
        work.tx.versions.revise(stored._replace(title="Pottery"), "amended")

    def edit(old):
        return old._replace(content=old.content.replace(" The code is zorbflux.", ""))

    with context_of(memory).write_everywhere() as work:
        assert work.tx.erasure.rewrite(stored.id, edit, lambda note: None)
        assert not work.tx.erasure.rewrite(stored.id, edit)
        assert len(work.tx.versions.history(stored.id)) == 3
        assert not work.tx.keywords.is_damaged()
        assert work.tx.keywords.frequencies(["zorbflux"]).texts_with == {"zorbflux": 0}
    memory.export(exported := io.StringIO())
    assert "zorbflux" not in exported.getvalue()
    assert memory.recall("kiln")["results"][0]["content"] == "The kiln is hot."
    assert memory.learn("The kiln is hot.")["action"] == "duplicate"
