import pytest

from tests.consolidation.batches import CACHE, DEPLOY, bodies, key_facts, learn, recalled, scene

MARKER = "quokkaberry"
SECRET = f"The pricing experiment is called {MARKER} and runs in Norway."


@pytest.mark.parametrize(
    "bullet",
    [SECRET, f"Norway gets trial prices under the name {MARKER}.", "A test is on [{id}]"],
    ids=["quoted", "reworded", "cited"],
)
def test_a_bullet_is_withheld_with_its_atom_and_erased_with_it(memory, run, peek, bullet):
    atom = learn(memory, SECRET)
    learn(memory, DEPLOY)
    run(scenes=[scene(bullet.format(id=atom), DEPLOY)])
    whole, without = bodies(peek()), {"Operations": key_facts(DEPLOY)}
    assert whole != without
    memory.revise("retract", entries=[atom])
    assert bodies(peek()) == without
    memory.revise("restore", entries=[atom])
    assert bodies(peek()) == whole
    assert memory.forget(atom)["removed"] == 2
    assert bodies(peek()) == without


@pytest.mark.parametrize("others", [(), (DEPLOY,)], ids=["alone", "among others"])
def test_a_forgotten_word_survives_in_nothing_that_was_made_from_it(
    memory, run, cli, tmem, home, others
):
    *_, atom = (learn(memory, SECRET, dedup=False) for _ in range(2))
    for text in others:
        learn(memory, text)
    named = {"name": f"Project {MARKER}", "summary": f"All about {MARKER}"}
    body = f"{key_facts(SECRET, *others)}\n\n## Notes on {MARKER}\nIt may be extended."
    run(scenes=[{**named, "body": body}], doctrine=f"- Never mention {MARKER} in public.")
    run(scenes=[scene(f"In Norway we try {MARKER} prices.", *others, **named)])
    memory.forget(atom)

    shown = [
        memory.wake(),
        str(recalled(memory, MARKER)),
        str(memory.inspect("graph")),
        tmem("consolidate-context"),
        cli("export").stdout,
    ]
    assert MARKER not in "".join(shown).lower()
    assert all(text in shown[3] for text in others)
    files = [path for path in home.rglob("*") if path.is_file()]
    assert [path for path in files if MARKER.encode() in path.read_bytes().lower()] == []


def test_a_scene_keeps_a_name_that_other_entries_use(memory, run, peek):
    atom = learn(memory, "The warehouse manager is on sick leave.")
    learn(memory, "The warehouse opens at six.")
    run(scenes=[scene("The warehouse manager is on sick leave.", DEPLOY, name="Warehouse")])
    memory.forget(atom)
    assert bodies(peek()) == {"Warehouse": key_facts(DEPLOY)}


def test_forgetting_one_atom_of_a_merge_brings_back_the_other(memory, run):
    secret, other = learn(memory, SECRET), learn(memory, CACHE)
    merge = {"action": "merge", "entries": [secret, other], "content": f"{SECRET} {CACHE}"}
    run(verdicts=[merge])
    memory.forget(secret)
    assert recalled(memory, "price cache experiment") == [CACHE]


def test_forgetting_an_atom_takes_no_other_atoms_bullet(memory, run, peek):
    facts = [f"The {name} service is restarted every night by cron." for name in ("mail", "tax")]
    first, _ = (learn(memory, fact) for fact in facts)
    run(scenes=[scene(*facts)])
    memory.forget(first)
    assert bodies(peek()) == {"Operations": key_facts(facts[1])}
