from carryover.model.filters import EntryFilter


def turn(content, session="s1", **fields):
    return {"content": content, "kind": "turn", "session": session, "by": "Ana", **fields}


def test_a_turn_comes_with_the_turns_of_its_session_that_pass_the_filter(shelf):
    a, _, b, fact, gone, c, d = shelf.add(
        [
            turn("a"),
            turn("elsewhere", "s2"),
            turn("b"),
            {"content": "fact", "session": "s1"},
            turn("gone", status="retracted"),
            turn("c" * 500),
            turn("d"),
        ]
    )
    with shelf.read() as tx:
        outlines = tx.passing(EntryFilter()).outlines([c, fact, gone])
    assert outlines.keys() == {c, fact}
    assert (outlines[c].before, outlines[c].after) == ((b, a), (d,))
    assert (outlines[c].by, outlines[c].at, outlines[c].length) == ("Ana", shelf.now, 500)
    assert (outlines[fact].before, outlines[fact].is_turn) == ((), False)
