"""Hundreds of cases are too many for a process each, so these ask the matchers themselves."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carryover.system.cues import Cues
from carryover.text.command_patterns import matching_run, sure_parts
from carryover.text.globs import covers, spellings
from carryover.text.named_commands import named_commands
from carryover.text.programs import files_in, runs_in

INSTALLS = [
    "npm install", "npm  install left-pad", "cd web && npm install", "true; npm install",
    "ls\nnpm install", "yes | npm install", "false || npm install &", "sudo -u ci npm install",
    "env -u X A=b npm install", "A='b c' npm install", "/usr/bin/npm install", "npm.cmd install",
    "bash -c 'npm install'", 'sh -euc "cd a && npm install"', "(cd web; npm install)",
    "{ npm install; }", "echo $(npm install)", 'echo "a $(npm install) b"', "echo `npm install`",
    "diff <(npm install) x", "time npm install", "timeout -s KILL 5 nice -n 3 npm install",
    "ls | xargs -I {} npm install {}", "npx -y npm@9 install", "npm --prefix web install",
    "npm \\\n  install", "if ! npm install; then exit; fi", "for d in a; do npm install; done",
    "bash <<'EOF'\nnpm install\nEOF", "cat <<EOF\n$(npm install)\nEOF", "eval 'npm install'",
    "cat <<EOF > x\nit's\nEOF\nnpm install", "# it's time\nnpm install", ">log 2>&1 npm install",
    "find . -exec npm install \\;", "case $a in b) npm install;; esac", "'npm' \"install\"",
    "f() { npm install; }", "echo $((1<<2))\nnpm install", "npm install 'left open",
    "git commit -m \"$(cat <<'EOF'\nDon't (ever)\nEOF\n)\" && npm install", "npm install\r\n",
    "echo ${#a} a#b; npm install", "echo $'it\\'s'; npm install", "pwsh -Command npm install",
]  # fmt: skip
OTHERS = [
    "pnpm install", "npm installer", "npm run install", "npm -s run install", "echo npm install",
    "git commit -m 'a; npm install'", 'git commit -m "a\nnpm install"', "grep -r 'npm install' .",
    "echo '$(npm install)'", 'echo "\\$(npm install)"', "echo ';' npm install", "ls # npm install",
    "echo \\; npm install", "cat <<'EOF'\nnpm install\n`npm install`\nEOF", "which npm install",
    "cat <<-EOF\n\tnpm install\n\tEOF", "cat <<EOF\nnpm install", "command -v npm install",
    "git commit -m \"$(cat <<'EOF'\nIt's \"x\"\nnpm install\nEOF\n)\"", "a=(npm install)",
    "bash -c 'echo npm install'", "echo $(date) npm install", "ls > npm install",
    "for a in npm install; do :; done", "cat <<< 'npm install'",
]  # fmt: skip


def is_cued(globs, text):
    with closing(Cues(":memory:")) as cues:
        cues.prepare()
        for glob in globs:
            cues.add("entry", glob, is_of_files=False)
        return bool(cues.entries(text))


def matches(pattern, line):
    found = matching_run(pattern, runs_in(line)) is not None
    assert is_cued([sure_parts(pattern)], line) or not found
    return found


def test_a_command_is_found_wherever_a_shell_would_run_it():
    assert [line for line in INSTALLS if not matches("npm install", line)] == []


def test_text_that_only_mentions_a_command_is_passed_over():
    assert [line for line in OTHERS if matches("npm install", line)] == []


@pytest.mark.parametrize(
    ("pattern", "caught", "spared"),
    [
        ("git push", "git -C x -c a=b push", "git --no-pager stash push"),
        ("git push --force", "git push origin main --force", "git push --force-with-lease"),
        ("git push --force*", "git push --force-with-lease", "git push"),
        ("git push * main", "git push -u origin main", "git push origin main2"),
        ("git commit --no-verify", "git commit -m x --no-verify", "git commit -m --no-verify"),
        ("git push * main", "git push origin +HEAD:refs/heads/main", "git push origin main:fix"),
        ("make deploy", "make ENV=prod build deploy", "make -C deploy test"),
        ("mvn deploy", "mvn clean deploy", "mvn clean install"),
        ("cargo publish", "cargo +nightly publish", "cargo +nightly help publish"),
        ("python manage.py flush", "python3.12 ./manage.py flush", "python3 manage.py help flush"),
        ("manage.py flush", "python -u manage.py flush", "python -m black manage.py flush"),
        ("python", "python app.py", "python3 app.py"),
        ("rm -rf", "rm -f -r build", "rm -f build"),
        ("rm -rf /", "rm -fr /", "rm -rf /tmp/x"),
        ("git add .", "git add ./", "git add .env"),
        ("pip install", "python3 -m pip install x", "uv pip install x"),
        ("pip install", "pip3 install x", "pipx install x"),
        ("kubectl delete -n prod", "kubectl delete pod a -n prod", "kubectl delete pod -n dev"),
        ("npm publish", "npm publish", "npm publish --help"),
        ("prisma db push", "yarn prisma db push", "yarn add prisma db push"),
        ("make deploy-?u", "make deploy-eu", "make deploy-east"),
        ("./deploy.sh", "bash scripts/deploy.sh now", "cat deploy.sh"),
        ("HUSKY=0 git commit", "HUSKY=0 git commit -a", "git commit -a"),
        ("curl * | sh", "curl -L example.com | sh", "curl -L example.com | jq"),
        ("npm i.+", "npm i.+", "npm install"),
    ],
)
def test_a_pattern_is_leading_words_with_options_anywhere(pattern, caught, spared):
    assert matches(pattern, caught)
    assert not matches(pattern, spared)


@pytest.mark.parametrize(
    ("glob", "covered", "spared"),
    [
        ("db/migrations/**", "db/migrations/a/1.sql", "old/db/migrations/1.sql"),
        ("./db/", "db/1.sql", "dbs/1.sql"),
        ("*.{lock,sum}", "web/go.sum", "lock.py"),
        ("src/*.py", "src/a.py", "src/b/a.py"),
        ("**/gen/**/*.ts", "gen/a.ts", "gen/a.js"),
        ("README.md", "README.md", "docs/README.md"),
        ("app/[id]/page.tsx", "app/[id]/page.tsx", "app/x/page.tsx"),
        ("v[0-9].txt", "v1.txt", "va.txt"),
        ("資料\\*.md", "資料/案.md", "案.md"),
    ],
)
def test_a_glob_is_read_from_the_root(glob, covered, spared):
    assert covers(glob, covered)
    assert is_cued(spellings(glob), covered)
    assert not covers(glob, spared)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("`cd web && npm run build --prod` needs 4 GB.", ["npm run build"]),
        ("make deploy fails without the VPN.", ["make deploy"]),
        ("Running flyctl deploy twice locks the app.", ["flyctl deploy"]),
        ("pytest hangs unless Redis is up.", ["pytest"]),
        ("`tsc -b` failed with: not found\nFix: ran `npm ci`.", ["tsc"]),
        ("The `git` hooks print to `cat -v`.", []),
    ],
)
def test_a_note_names_commands_with_or_without_backticks(text, named):
    assert named_commands(text) == named


@given(st.lists(st.sampled_from([*"'\"`\\()<>|&;#\n $=a", "$(", "<<", "> >", "sh -c ", "cd "])))
def test_whatever_follows_a_command_cannot_hide_it(pieces):
    line = "npm install > log\n" + "".join(pieces)
    assert matches("npm install", line)
    read, edited = files_in(line, "")
    assert edited[0] == "log"
    assert all(name.isprintable() or "\n" in name for name in read + edited)
