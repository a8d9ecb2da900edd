import json
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import time_machine

from carryover.hooks.events import read_event
from carryover.hooks.hook import Hook
from carryover.hooks.steps import take_steps
from carryover.model.limits import REQUEST_BYTES
from carryover.system.config import load_config
from carryover.system.hook_health import read_health
from tests.support.transcripts import ClaudeTranscript


def stop_here(talk, seconds=60):
    """A Stop hook in this process, where its clock and its deadline can be set."""
    event, outcomes = read_event(talk.payload().encode(), talk.client), {}
    take_steps(Hook(load_config(), event, time.monotonic() + seconds, outcomes))
    assert "failed" not in outcomes
    return outcomes.get("captured", "")


def test_each_turn_is_kept_once_and_only_what_is_new_is_read(talk, stop, stored, memory):
    stop(talk.user("Where is Łódź 🚀?").answer("In Poland. " * 40))
    # Were the start read again, this would be found.
    talk.path.write_bytes(talk.path.read_bytes().replace(b"Where", b"There"))
    stop(talk.user("yes").user("yes"))
    assert [turn.by for turn in stored("turn")] == ["user", "assistant", "user", "user"]
    assert "Where is Łódź 🚀?" in str(memory.recall("Łódź", kind="turn")["results"])


def test_a_line_that_is_still_being_written_waits(claude, stop, texts):
    whole = claude.user("First").user("Second").path.read_bytes()
    claude.path.write_bytes(whole[:-20])
    stop(claude)
    assert texts("turn") == ["First"]
    stop(claude.append(whole[-20:-1]))
    stop(claude.append(b"\n").user("Third"))
    assert texts("turn") == ["First", "Second", "Third"]


def test_a_bad_line_costs_only_itself_and_doctor_counts_it(claude, stop, texts, cli):
    claude.append(b"\xef\xbb\xbf").user("First")
    claude.append(b"\xff{oops\n\n[1]\n" + b"[" * 99_999 + b"\n")
    claude.user("x" * REQUEST_BYTES).user("Half \ud83d and \0")
    claude.path.write_bytes(claude.path.read_bytes().replace(b"\n", b"\r\n"))
    stop(claude)
    stop(claude.user("Last"))
    assert texts("turn") == ["First", "Half \ufffd and \ufffd", "Last"]
    assert "3 unreadable lines" in cli("doctor", check=False).stdout


def test_a_rewritten_or_copied_transcript_adds_only_its_news(
    claude, stop, texts, user_home, project
):
    stop(claude.user("First").user("Second"))
    claude.path.write_bytes(claude.path.read_bytes().partition(b"\n")[2])
    stop(claude.user("Third, which is longer"))
    fork = ClaudeTranscript(user_home, project)
    shutil.copy(claude.path, fork.path)
    fork.last = claude.last
    stop(fork.user("Fourth"))
    assert texts("turn") == ["First", "Second", "Third, which is longer", "Fourth"]


def test_hooks_that_fire_together_store_nothing_twice(claude, stop, texts):
    for number in range(250):
        claude.answer(f"Step {number}")
    with ThreadPoolExecutor() as pool:
        list(pool.map(stop, [claude] * 3))
    assert texts("turn") == [f"Step {number}" for number in range(250)]


def test_a_fork_does_not_bring_back_words_that_were_forgotten(claude, another, stop, memory, texts):
    stop(claude.user("Add coupons. The audit is with Zorbflux, I think.").answer("Added."))
    text = "The audit is with Zorbflux"
    memory.forget(text=text, confirm=memory.forget(text=text)["confirm"])
    shutil.copy(claude.path, (fork := another()).path)
    fork.last = claude.last
    stop(fork.user("thanks"))
    assert "Zorbflux" not in str(texts("turn", "episode"))


def test_a_hook_that_runs_out_of_time_leaves_the_rest_to_the_next(claude, texts):
    for number in range(250):
        claude.answer(f"Step {number}")
    assert "more to read" in stop_here(claude, seconds=0)
    assert "more to read" not in stop_here(claude)
    assert texts("turn") == [f"Step {number}" for number in range(250)]


def test_turns_expire_and_what_was_made_of_them_stays(claude, memory, stored, texts):
    memory.learn("Mine to keep", kind="turn")
    stop_here(claude.user("Never skip the linter.").user("Pinned"))
    memory.revise("pin", entries=[stored("turn")[-1].id])
    with time_machine.travel(datetime.now(UTC) + timedelta(days=60)) as clock:
        stop_here(claude.user("Later"))
        assert len(texts("turn")) == 4
        clock.shift(timedelta(days=31))
        stop_here(claude.user("Latest"))
    assert texts("turn") == ["Mine to keep", "Pinned", "Later", "Latest"]
    assert texts() == ["Never skip the linter."]


def test_turns_need_not_be_kept_at_all(claude, fire, texts):
    fire(claude.user("Add tax. From now on, run the linter."), settings={"keep_turns_days": "0"})
    assert (texts("turn"), len(texts()), len(texts("episode"))) == ([], 1, 1)


def test_a_field_of_any_type_costs_at_most_its_own_record(talk, stop, texts, home):
    talk.user("Add coupons").todos(Field="pending").choose("Which?", "That").edit("a.py")
    talk.run("make", "error: no cc", 2).call("checkpoint").answer("Done.").rewind().user("Again")
    chance, records = random.Random(1), talk.path.read_text().splitlines()

    def spoiled(value):
        if chance.random() < 0.12:
            return chance.choice([None, -1, 1e99, True, "", "\ud800", [], [None], {}, {"text": 1}])
        if isinstance(value, dict):
            return {name: spoiled(item) for name, item in value.items()}
        return list(map(spoiled, value)) if isinstance(value, list) else value

    for line in records * 60:
        talk.append(json.dumps(spoiled(json.loads(line))).encode() + b"\n")
    stop(talk.user("The very last"))
    assert "failed" not in read_health(home, talk.client)
    assert texts("turn")[-1] == "The very last"
