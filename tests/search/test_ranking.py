from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import corpora
from carryover.search.passages import PASSAGE_CHARS, split
from carryover.text.periods import find_period
from tests.search.replies import best, contents

ROUTINE = [
    f"Step {n}: the {part} team reviews the {thing} and signs the checklist for the quarter."
    for n, (part, thing) in enumerate(
        (part, thing)
        for part in ("billing", "search", "mobile", "support", "design", "data")
        for thing in ("budget", "roadmap", "dashboard", "backlog", "hiring plan", "contracts")
    )
]


def turns(session, *lines):
    return [
        {"kind": "turn", "content": text, "by": by, "session": session, "at": "1d"}
        for by, text in lines
    ]


def test_a_reply_is_found_by_the_question_before_it(any_mode, memory, fill):
    talk = turns("s1", ("Ben", "Which city did you move to?"), ("Ana", "Porto, last spring."))
    other = turns("s2", *(("Ana", text) for text in [*ROUTINE[:9], "The city is loud today."]))
    fill(memory, talk + other)
    found = contents(memory.recall("Which city did Ana move to?", kind="turn", limit=2))
    assert "Porto, last spring." in found


def test_a_turn_is_found_by_the_words_of_the_reply_to_it(any_mode, memory, fill):
    told = "We brought him home on Sunday."
    talk = turns("s1", ("Ana", told), ("Ben", "Congratulations on adopting a greyhound!"))
    fill(memory, talk + turns("s2", *(("Ana", text) for text in ROUTINE[:12])))
    assert told in contents(memory.recall("When did Ana adopt a greyhound?", kind="turn", limit=2))


def test_a_lone_word_finds_the_turn_that_holds_it_before_the_reply(any_mode, memory, fill):
    asked, reply = "A hotel in Łódź?", "Sure, I booked the Grand for two nights, by the station."
    fill(memory, turns("s1", ("Ben", asked), ("Ana", reply)))
    assert best(memory.recall("Łódź", kind="turn")) == asked


def test_the_author_named_in_the_question_comes_first(any_mode, memory, fill):
    said = {"Ana": "I prefer tabs in my editor.", "Ben": "I prefer spaces in my editor."}
    fill(memory, [row for by, text in said.items() for row in turns(by, (by, text))])
    for by, text in said.items():
        assert best(memory.recall(f"What does {by} prefer in an editor?", kind="turn")) == text


def test_the_period_named_in_the_question_comes_first(any_mode, memory, fill):
    outages = {"in May 2023": "2023-05-09", "on 3 August 2023": "2023-08-03", "yesterday": "1d"}
    victims = zip(outages, ("DNS", "mail", "chat"), strict=True)
    texts = {when: f"An outage hit {victim}." for when, victim in victims}
    fill(memory, [{"content": texts[when], "at": at} for when, at in outages.items()])
    for when, text in texts.items():
        assert best(memory.recall(f"What outage did we have {when}?")) == text


def test_any_of_several_phrasings_finds_an_entry_and_agreement_ranks_first(memory, fill):
    both, one, other = "The automobile is a red car.", "The car is old.", "An automobile waits."
    fill(memory, [both, one, other, *ROUTINE[:5]])
    first, *rest = contents(memory.recall("car", queries=["automobile"]))
    assert (first, set(rest)) == (both, {one, other})


@pytest.mark.parametrize("place", [0, 17, len(ROUTINE)])
def test_a_long_entry_is_found_by_the_meaning_of_any_part(real_models, memory, fill, place):
    part = "The dog must be taken to the vet for its rabies vaccination. It bites strangers."
    long = "\n\n".join([*ROUTINE[:place], part, *ROUTINE[place:]])
    fill(memory, [long, "The kitchen is cleaned on Mondays.", *ROUTINE[:5]])
    reply = memory.recall("puppy immunisation appointment")
    assert "rabies vaccination" in best(reply)


def test_an_entry_is_found_by_the_meaning_of_its_tags(real_models, memory, fill):
    fill(memory, ROUTINE[:9])
    memory.learn("Kestrel reads its settings from kestrel.toml.")
    tagged = "Wren reads its settings from wren.toml."
    memory.learn(tagged, tags=["subtitles", "transcripts"])
    reply = memory.recall("video captions")
    assert (best(reply), reply["results"][0]["match"]) == (tagged, "strong")


def test_words_that_stand_together_beat_the_same_words_scattered(any_mode, memory, fill):
    filler = " ".join(ROUTINE[:12])
    scattered = [f"{n}. Rotate. {filler} Signing. {filler} Keys. {filler}" for n in range(12)]
    wanted = "Rotate the signing keys with `vault rekey`."
    fill(memory, [wanted, *scattered])
    assert best(memory.recall("rotate signing keys", effort="fast")) == wanted


def test_a_question_after_a_particular_is_not_answered_by_its_subject(real_models, memory, fill):
    fill(memory, ["Invoices are rendered to PDF by a worker and mailed on Fridays.", *ROUTINE[:9]])
    assert "no_answer" not in memory.recall("When are invoices mailed?")
    reply = memory.recall("Which tax number is printed in the footer of invoices?")
    assert (reply["no_answer"], reply["results"][0]["match"]) == (True, "weak")
    assert "queries" in reply["hint"]


def test_a_few_words_of_which_the_entry_has_one_are_a_near_miss(real_models, memory, fill):
    fill(memory, ["Invoices are rendered to PDF by a worker and mailed on Fridays.", *ROUTINE[:9]])
    assert "no_answer" not in memory.recall("invoice mailing day")
    assert memory.recall("invoice footer font")["no_answer"]


@pytest.mark.parametrize(("kept", "is_answer"), [("for 30 days", True), ("in Loki", False)])
def test_how_long_is_answered_only_by_a_length_of_time(real_models, memory, fill, kept, is_answer):
    fill(memory, [f"The gateway's access logs are kept {kept}.", *ROUTINE[:9]])
    assert ("no_answer" not in memory.recall("How long are access logs kept?")) == is_answer


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("Passwords must have at least 12 characters.", "How long must passwords be?"),
        ("Uploads have no size limit.", "How big can uploads be?"),
        ("The app calls v2 of the payments API.", "Which version of the payments API do we use?"),
        ("Invoices are stored in the S3 bucket acme-billing.", "Where are invoices kept?"),
    ],
)
def test_a_plain_answer_in_other_words_is_strong(real_models, memory, fill, text, question):
    fill(memory, [text, *ROUTINE[:9]])
    assert "no_answer" not in memory.recall(question)


def test_a_task_is_served_by_an_entry_that_a_question_would_only_come_near(
    real_models, memory, fill
):
    fill(memory, ["Invoices are rendered to PDF by a worker and mailed on Fridays.", *ROUTINE[:9]])
    assert memory.recall("Which font do invoices use?")["no_answer"]
    assert "no_answer" not in memory.recall("Change the font that invoices use.")


@pytest.mark.parametrize(("hours", "leads"), [(0, False), (48, True)])
def test_a_look_alike_leads_a_far_better_match_only_if_it_was_saved_in_a_later_sitting(
    real_models, memory, clock, hours, leads
):
    signed = "Outbound webhooks are signed with HMAC over the timestamp and body."
    retried = "Outbound webhooks have a retry queue with exponential backoff."
    memory.learn(signed)
    clock.advance(hours=hours, seconds=1)
    assert "may_replace" in memory.learn(retried)
    assert best(memory.recall("How is the body signed?")) == (retried if leads else signed)


def test_a_named_reranker_reads_the_best_rows_unless_the_effort_is_fast(
    real_models, open_memory, fill
):
    plain, memory = open_memory(), open_memory(reranker="cross-encoder/ms-marco-MiniLM-L6-v2")
    memory.admin.fetch_models()
    fill(memory, corpora.coding().rows[:40])
    questions = ["Which Postgres version does staging run?", "How are amounts of money stored?"]

    def ranked(memory, **effort):
        return [contents(memory.recall(question, limit=10, **effort)) for question in questions]

    assert ranked(memory, effort="fast") == ranked(plain) != ranked(memory)


@given(st.text("ab .\n。", max_size=3 * PASSAGE_CHARS).map(lambda text: text * 40))
def test_passages_are_short_and_reach_both_ends(text):
    parts = split(text)
    assert max(map(len, parts)) <= PASSAGE_CHARS
    assert text.startswith(parts[0])
    assert text.endswith(parts[-1])
    assert sum(map(len, parts)) >= len(text)


DATE_WORDS = """
    in on last past this ago of May Feb winter 31 29 0 999 2024 1900-13 2024-02-30 years week monday
    yesterday between and
"""


@given(
    st.lists(st.sampled_from(DATE_WORDS.split()), max_size=6),
    st.dates(date(1970, 1, 1), date(2200, 1, 1)),
)
def test_any_mention_of_dates_gives_a_period_or_none(words, today):
    if mention := find_period(" ".join(words), today):
        assert mention.period.first <= mention.period.last
        mention.period.days_after(today)
