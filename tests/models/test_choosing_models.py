"""Whoever writes another language gets the models for it, with no setting to find."""

import json
import time
import tomllib

import pytest

from carryover.search.models import catalog
from tests.support.hooks import run_hook
from tests.support.transcripts import ClaudeTranscript

ENGLISH = [
    "Why does the login test fail when the cache is cold?",
    "Ask José whether the café's menu should be translated.",
    "Look at this error:\n```\nFehler: Die Datei wurde nicht gefunden und ist nicht lesbar\n```",
]
GERMAN = [
    "Die Rechnungen werden am Ende des Monats verschickt.",
    "Wir nutzen für die Tests eine echte Datenbank.",
    "Der Export läuft in der Nacht über die Warteschlange.",
]


@pytest.fixture(autouse=True)
def nothing_set(user_home, tiny_model, tmp_path, monkeypatch):
    """Small models stand for the real ones, which take long to fetch."""
    for name in ("CARRYOVER_MODELS", "LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("CARRYOVER_MODEL_CACHE", str(tmp_path / "cache"))
    for seed, choice in enumerate(("default", "multilingual")):
        spec = catalog.ModelSpec(str(tiny_model(choice, seed=seed)))
        monkeypatch.setitem(catalog._PRESETS, choice, spec)
    monkeypatch.setattr("carryover.clients.trial.save_and_recall", lambda *_: False)


@pytest.fixture
def started_apart(monkeypatch):
    """The arguments of each process that would have been left to run."""
    started = []
    monkeypatch.setattr(
        "carryover.admin.models.detach", lambda _, words, *__: started.append(words)
    )
    return started


@pytest.fixture
def setup(quick_cli, user_home, project):
    def setup(prompts, *options):
        transcript = ClaudeTranscript(user_home, project)
        for prompt in prompts:
            transcript.user(prompt)
        done = quick_cli("setup", "--client", "claude", "--yes", "--no-import", *options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return setup


def written(home):
    return tomllib.loads((home / "config.toml").read_text("utf-8")).get("models")


@pytest.mark.parametrize(
    "prompt",
    [
        GERMAN[0],
        "Popraw testy logowania i uruchom je ponownie",
        "tolong perbaiki tes yang gagal di modul pembayaran ini",
        "把 `retry_policy` 改成三次，然後重新執行測試",
        "कृपया टेस्ट फिर से चलाएँ",
        "테스트를 다시 실행해 주세요",
    ],
)
def test_setup_chooses_by_the_language_of_past_prompts(setup, home, monkeypatch, prompt):
    monkeypatch.setenv("LANG", "en_US.UTF-8")
    assert "uses the multilingual model, as your prompts" in setup([prompt, "ok", ENGLISH[0]])
    assert written(home) == "multilingual"


@pytest.mark.parametrize(
    ("prompts", "locale", "models"),
    [
        (ENGLISH, "de_DE.UTF-8", None),
        (["ok"], "de_DE.UTF-8", "multilingual"),
        ([], "en_GB.UTF-8", None),
        ([], "C.UTF-8", None),
    ],
)
def test_the_locale_counts_only_without_prompts(setup, home, monkeypatch, prompts, locale, models):
    monkeypatch.setenv("LANG", locale)
    assert f"uses the {models or 'English'} model" in setup(prompts)
    assert written(home) == models


def test_setup_agrees_with_doctor_on_a_store_in_another_language(setup, home, memory):
    memory.checkpoint("Done.", memories=GERMAN)
    assert "as much of this memory is in another language" in setup([])
    assert written(home) == "multilingual"


def test_setup_leaves_the_users_own_setting(setup, home):
    home.mkdir()
    (home / "config.toml").write_text('models = "default"\n', "utf-8")
    assert "multilingual" not in setup(GERMAN)
    assert written(home) == "default"


def test_a_dry_run_only_says_what_it_would_choose(setup, home):
    assert "would use the multilingual model" in setup(GERMAN, "--dry-run")
    assert not home.exists()


def offers(memory, quick_cli, project):
    """What `wake`, the hook's briefing and `doctor` say."""
    start = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(project)}
    return [memory.wake(), run_hook(json.dumps(start).encode()), quick_cli("doctor").stdout]


def test_a_switch_is_offered_until_the_user_chooses(memory, quick_cli, project):
    memory.learn("The shop sells tea to the whole town.", kind="decision")
    assert not any("carryover models" in said for said in offers(memory, quick_cli, project))
    memory.checkpoint("Done.", memories=GERMAN)
    for said in offers(memory, quick_cli, project):
        assert "`carryover models multilingual`" in said
    quick_cli("models", "default")
    assert not any("carryover models" in said for said in offers(memory, quick_cli, project))


def test_the_way_back_is_offered_to_who_writes_only_english(open_memory):
    memory = open_memory(models="multilingual")
    turns = [{"content": f"{ENGLISH[0]} {n}", "kind": "turn", "by": "user"} for n in range(30)]
    memory.checkpoint("Done.", memories=turns)
    assert "`carryover models default` switches" in memory.wake()


def test_a_switch_loses_nothing_and_reaches_running_processes(
    memory, open_memory, quick_cli, home, started_apart
):
    memory.checkpoint("Done.", memories=GERMAN)
    pinned = open_memory(models="default")
    assert "4 texts can be found by keyword only" in quick_cli("models", "multilingual").stdout
    assert written(home) == "multilingual"

    deadline = time.monotonic() + 30
    while not memory.inspect("status")["model"].startswith("multilingual"):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert pinned.inspect("status")["model"].startswith("default")
    assert "carryover models" not in memory.wake()

    [words] = started_apart
    assert quick_cli(*words).returncode == 0
    assert "vectors_waiting" not in memory.inspect("status")
    assert GERMAN[0] in [row["content"] for row in memory.recall("Rechnungen")["results"]]


def test_models_that_cant_be_fetched_are_not_switched_to(quick_cli, home, tmp_path, monkeypatch):
    monkeypatch.setitem(catalog._PRESETS, "multilingual", catalog.ModelSpec(str(tmp_path / "none")))
    done = quick_cli("models", "multilingual")
    assert (done.returncode, "not switched" in done.stderr) == (1, True)
    assert not (home / "config.toml").exists()


@pytest.mark.parametrize("talk", ["继续", "danke, weiter", "продолжай"])
def test_go_on_asks_for_nothing_in_any_language(open_memory, talk):
    memory = open_memory(models="off")
    memory.learn(f"{talk} 合并 Export сборку")
    assert memory.recall(talk)["no_answer"]
