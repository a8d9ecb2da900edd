import json

import pytest


def test_the_verbs_take_their_arguments_as_options(cli):
    saved = cli("learn", "-", "--tag", "a", "--tag", "b", "--json", input="Piped \x1b[2Jtext.\n")
    entry_id = json.loads(saved.stdout)["entry_id"]
    cli("checkpoint", "Done.", "--memory", '{"content": "Ship it.", "kind": "goal"}', "--no-dedup")
    assert "Ship it." in cli("wake", "--budget", "900").stdout

    found = cli("recall", "piped", "--kind", "fact,debt").stdout
    assert entry_id in found
    assert "\x1b" not in found
    [entry] = json.loads(cli("inspect", "entries", "--entry", entry_id, "--json").stdout)["entries"]
    assert (entry["content"], entry["tags"]) == ("Piped \x1b[2Jtext.", ["a", "b"])


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["recal", "x"], 2, "Did you mean recall?"),
        (["recall"], 2, "QUERY"),
        (["recall", "x", "--limit", "many"], 2, "limit"),
        (["serve", "--tools", "nope"], 2, "native"),
        (["learn", "x", "--supersedes", "abcdef123456"], 1, "no entry"),
    ],
)
def test_a_failure_has_its_exit_code_and_a_message(cli, arguments, code, message):
    done = cli(*arguments, check=False)
    assert (done.returncode, done.stdout) == (code, "")
    assert message in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_are_read_however_the_file_was_saved(cli, home, monkeypatch, encoding):
    home.mkdir()
    (home / "config.toml").write_text('models = "huge"\r\n', encoding)
    monkeypatch.delenv("CARRYOVER_MODELS")
    assert "models must be" in cli("wake", check=False).stderr


def test_a_broken_settings_file_is_named(cli, home):
    home.mkdir()
    (home / "config.toml").write_text("models = off")
    assert "config.toml is not valid TOML" in cli("wake", check=False).stderr


def test_text_that_begins_with_a_dash_is_explained(cli):
    assert "after `--`" in cli("learn", "--force is needed", check=False).stderr
    cli("learn", "--", "--force is needed")
    assert "--force is needed" in cli("recall", "force").stdout
