import io
import json
import shutil
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from carryover.conversations.capture import capture_events
from carryover.conversations.transcripts import batches
from carryover.memory import context_of
from carryover.model.limits import REQUEST_BYTES
from tests.support.transcripts import ClaudeTranscript


def test_each_turn_is_kept_once_and_only_what_is_new_is_read(talk, stop, stored, memory):
    assert stop(talk.user("Where is Łódź 🚀?").answer("In Poland. " * 40)).turns == 2
    # Were the start read again, this would be found.
    talk.path.write_bytes(talk.path.read_bytes().replace(b"Where", b"There"))
    assert stop(talk).turns == 0
    assert stop(talk.user("yes").user("yes")).turns == 2
    assert [turn.by for turn in stored("turn")] == ["user", "assistant", "user", "user"]
    assert "Where is Łódź 🚀?" in str(memory.recall("Łódź", kind="turn")["results"])


def test_a_line_that_is_still_being_written_waits(claude, stop, texts):
    whole = claude.user("First").user("Second").path.read_bytes()
    claude.path.write_bytes(whole[:-20])
    assert stop(claude).turns == 1
    assert stop(claude.append(whole[-20:-1])).turns == 1
    stop(claude.append(b"\n").user("Third"))
    assert texts("turn") == ["First", "Second", "Third"]


def test_bad_lines_are_skipped_and_counted(claude, stop, texts):
    claude.append(b"\xef\xbb\xbf").user("First").append(
        b"\xff{oops\n\n[1]\n" + b"[" * 99_999 + b"\n"
    )
    claude.user("x" * REQUEST_BYTES).user("Half \ud83d and \0")
    claude.path.write_bytes(claude.path.read_bytes().replace(b"\n", b"\r\n"))
    assert stop(claude).skipped == 3
    assert texts("turn") == ["First", "Half \ufffd and \ufffd"]


def test_a_rewritten_or_copied_transcript_adds_only_its_news(
    claude, stop, texts, user_home, project
):
    stop(claude.user("First").user("Second"))
    claude.path.write_bytes(claude.path.read_bytes().partition(b"\n")[2])
    stop(claude.user("Third, which is longer"))
    fork = ClaudeTranscript(user_home, project)
    shutil.copy(claude.path, fork.path)
    stop(fork.user("Fourth"))
    assert texts("turn") == ["First", "Second", "Third, which is longer", "Fourth"]


def test_hooks_that_fire_together_store_nothing_twice(claude, stop, texts):
    for number in range(250):
        claude.answer(f"Step {number}")
    with ThreadPoolExecutor() as pool:
        list(pool.map(stop, [claude] * 3))
    assert texts("turn") == [f"Step {number}" for number in range(250)]


def test_a_huge_transcript_is_read_in_bounded_memory_with_its_middle_last(claude, stop, texts):
    claude.user("Port the importer")
    for number in range(40):
        claude.run("cat big.log", "x" * 1_000_000).answer(f"Step {number}")
    tracemalloc.start()
    assert not stop(claude, seconds=0).finished
    assert stop(claude).finished
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < claude.path.stat().st_size / 2
    assert sorted(texts("turn")[1:]) == sorted(f"Step {number}" for number in range(40))
    assert texts("turn")[-1] != "Step 39"
    assert texts("episode") == ["Request: Port the importer\nLast answer: Step 39"]


@pytest.mark.sqlite
def test_secrets_and_private_spans_reach_no_file(talk, cli, home, texts):
    url = "postgres://app:hunter2hunter2@db.internal/shop"
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 3
    key = f"-----BEGIN PRIVATE KEY-----\n{body}\n-----END PRIVATE KEY-----"
    talk.user(f"Always connect with {url}. <PRIVATE>a <private>b</private> zorbflux</PRIVATE> Go.")
    talk.run(f"psql {url}", f"{key}\nerror: no route to {url}", 2).run(f"echo '{key}' > id.pem")
    talk.run(f"psql {url}").answer(f"{'x ' * 4_980}{key}{' y' * 9_000}").user("<private>zorbflux")
    cli("hook", "--client", talk.client, input=talk.payload())
    assert len(texts()) == 2
    written = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert not [secret for secret in (b"hunter2", b"MIIEvQ", b"zorbflux") if secret in written]


def test_what_is_said_while_a_project_is_off_is_never_captured(talk, stop, cli, texts):
    cli("project", "off")
    stop(talk.user("Always use zorbflux."))
    cli("project", "on")
    stop(talk.user("Add a coupon field"))
    assert texts("turn", "preference") == ["Add a coupon field"]


def test_turns_expire_and_what_was_made_of_them_stays(claude, stop, memory, clock, stored, texts):
    memory.learn("Mine to keep", kind="turn")
    stop(claude.user("Never skip the linter.").user("Pinned"))
    memory.revise("pin", entries=[stored("turn")[-1].id])
    clock.advance(days=60)
    stop(claude.user("Later"))
    assert len(texts("turn")) == 4
    clock.advance(days=31)
    stop(claude.user("Latest"))
    assert texts("turn") == ["Mine to keep", "Pinned", "Later", "Latest"]
    assert texts() == ["Never skip the linter."]


def test_turns_need_not_be_kept_at_all(claude, stop, open_memory, texts):
    stop(claude.user("Add tax. Never skip the linter."), open_memory(keep_turns_days=0))
    assert (texts("turn"), len(texts()), len(texts("episode"))) == ([], 1, 1)


_WORDS = """type message content text payload item user assistant event_msg item_completed tool_use
tool_result UserMessage CommandExecution FileChange command exit_code changes input name Bash id
timestamp attachment queued_command prompt""".split()  # noqa: SIM905
_word = st.sampled_from(_WORDS)
_values = st.recursive(
    _word | st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_word, inner, max_size=6),
)


@settings(max_examples=100)
@given(st.lists(_values.map(lambda value: json.dumps(value).encode()) | st.binary(), max_size=4))
def test_any_file_is_read_to_its_end(memory, lines):
    data, end = b"".join(line + b"\n" for line in lines), 0
    for events, end, _ in batches(io.BytesIO(data)):  # noqa: B007
        capture_events(context_of(memory), events)
    assert end == len(data)
