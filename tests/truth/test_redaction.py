"""Fake secrets are put together here, so that no scanner takes this file for a leak."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.redaction import filled, is_changed, is_stored, sets
from carryover.text.redaction import redact

BODY = "a1B2c3D4e5" * 4
HEX = "0f1e2d3c" * 4
PEM_START = "-----BEGIN RSA " + "PRIVATE KEY-----"
PEM_END = "-----END RSA " + "PRIVATE KEY-----"

SECRETS = [
    ("npm token", "publish with {}", "npm" + "_" + BODY[:36]),
    ("GitHub token", "GITHUB_TOKEN={}", "ghp" + "_" + BODY[:36]),
    ("GitHub token", r'"output": "done\n{}"', "ghs" + "_" + BODY[:36]),
    ("GitHub fine-grained token", "({})", "github" + "_pat_" + BODY + "_" + BODY),
    ("GitLab token", "use {}.", "glpat" + "-" + BODY[:20]),
    ("OpenAI key", "key: {}", "sk" + "-proj-" + BODY),
    ("Anthropic key", "密钥是{}。", "sk" + "-ant-api03-" + BODY),
    ("Google API key", "?key={}&q=1", "AI" + "za" + BODY[:35]),
    ("Supabase token", "{}", "sbp" + "_" + HEX + "00112233"),
    ("Slack token", "bot {}", "xox" + "b-1234567890-" + BODY[:24]),
    ("Stripe key", "`{}`", "sk" + "_live_" + BODY[:24]),
    ("AWS access key", "id {}", "AK" + "IA" + "QWERTY12" * 2),
    ("AWS secret key", "aws_secret_access_key = {}", BODY[:19] + "/" + BODY[:20]),
    ("Twilio account SID", "account {}", "A" + "C" + HEX),
    ("auth token (hex)", "with auth token {}", HEX),
    ("SendGrid key", "{}", "S" + "G." + BODY[:22] + "." + BODY),
    ("Hugging Face token", "{}", "hf" + "_" + BODY[:34]),
    ("private key block", "key:\n{}\nThat is all.", f"{PEM_START}\n{BODY}\nab==\n{PEM_END}"),
    ("private key block", "{}\nThe rest was cut.", f"{PEM_START}\n{BODY}\n{BODY}"),
    ("JSON Web Token", "cookie {}", "ey" + f"J{BODY}.eyJ{BODY}.{BODY}"),
    ("WordPress application password", "App password: {}", "abC1 dEf2 " * 2 + "ghI3 jkL4"),
    ("password", "DB_PASSWORD={} make run", "swordfish"),
    ("password", '{{"password": "{}"}}', "correct horse battery"),
    ("password", "**Password:** {}.", "Tr0ub4dor&3"),
    ("password", "db:\n  password: {}\n  port: 1", "swordfish"),
    ("password", "Server=db;Pwd={};Port=1", "hunter22"),
    ("password", "curl -s -u ana:{} localhost", "hunter22"),
    ("password (prose)", "The password for the staging box is {}, sadly.", "hunter22"),
    ("password (prose)", "La contraseña es {}", "Verano2031!"),
    ("password (prose)", "The password is {}.", "ACME-2031"),
    ("password (prose)", "Log in with password {}", "hunter22"),
    ("split credential", "The token starts with {}", f"ghp_ and goes on with {BODY}"),
    ("connection string credentials", "postgres://app:{}@db:5432/x", "s3cret"),
    ("connection string credentials", "redis://:{}@cache/0", "p@ss/w0rd"),
    ("authorization header", "Authorization: Bearer {}", BODY),
    ("webhook URL", "https://hooks.slack.com/services/{}", f"T012/B034/{BODY[:24]}"),
    ("generic API key/secret", "client_secret: '{}'", BODY),
    ("generic API key/secret", "The API key is {}.", HEX),
    ("generic API key/secret", "The API key for staging is {}.", BODY),
    ("generic API key/secret", "deploy --token {} --yes", BODY),
    ("generic API key/secret", "MAPS_KEY={}", BODY),
    ("generic API key/secret", "os.environ['API_KEY'] = '{}'", HEX),
    ("generic API key/secret", "SECRET_KEY = '{}'", "a8!x#2k$9v@q^z&1m*p(0w)e"),
    ("password", "<password>{}</password>", "hunter22"),
    ("password", "| password | {} |", "hunter22"),
    ("password", "- name: DB_PASSWORD\n  value: {}", "hunter22"),
    ("password", 'define("DB_PASSWORD", "{}");', "hunter22"),
    ("password", 'password: str = "{}"', "swordfish"),
    ("password", "ALTER USER app WITH PASSWORD '{}';", "swordfish"),
    ("password", "docker login -u ana -p {} localhost", "hunter22"),
    ("password", "user: ana, pw: {}.", "hunter22"),
    ("token in a URL", "https://{}@git.example.com/app", HEX),
    ("signed URL", "https://example.com/a?sv=1&sig={}&sp=r", BODY),
    ("session cookie", "Cookie: theme=dark; sessionid={}; a=1", BODY),
    ("xAI key", "{}", "xai" + "-" + BODY),
    ("generic API key/secret", "Try this one: {}", BODY),
    ("generic API key/secret", "Why does {} not work as my API key?", HEX),
    ("generic API key/secret", "GEOCODER={}", HEX),
    ("password (prose)", "snmpwalk -v3 -A {} switch", "Tr0ub4dor&3"),
    ("password (prose)", "The password, should you need it, is {}.", "larkspur61"),
    ("password (prose)", "The root password is {}.", "correct horse battery staple"),
    ("password", "db:\n  password: {} # for now", "swordfish"),
]

HARMLESS = [
    "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "The tenant is 123e4567-e89b-42d3-a456-426614174000.",
    "The password is in the vault.",
    "The password is hashed with argon2id, and the old password is SHA-256 hashed.",
    "The password is in 1Password. Password: ask Ana.",
    "password=$DB_PASSWORD, password=${DB_PASSWORD} and password: <your password>",
    'password = os.environ["DB_PASSWORD"]; connect(password=settings.db_password)',
    "def login(user: str, password: str) -> None",
    "postgres://app:${PASSWORD}@db/x and postgres://user:password@host/db",
    "http://localhost:8080/users/ana@example.com and git@example.com:team/app.git",
    "The secret is /run/secrets/db_password_2031_primary",
    "secret: payments-webhook-signing-v2, token: GITHUB_TOKEN_FOR_RELEASES",
    "The branch task-sk-rework-the-billing-module-2 uses sk-learn-compatible-estimators.",
    "max_tokens=4096; the cache key is user_profile_by_id_v2",
    "Send a Bearer token-shaped-string; the key starts with sk_ and then has random characters.",
    "PWD=/home/ana/work; the tests pass: 120 of them",
    "The password reset link is valid for 30 minutes; the password is 12-character minimum.",
    "The password bug is AUTH-1234. Password checks moved to auth_v2.py in the spring.",
    "Password reset links go to help@example.com, and password storage moved to Auth0.",
    "Set render_pass=shadow and credentials: service-account2024.json",
    f"CACHE_KEY={HEX}; the token fix is {HEX}; see token RefreshTokenRotationHandler2",
    "| password | varchar(255) | and the login page is served with -p 8080:80",
    "The token is base64url-encoded.",
    f"The sheet id is {BODY}, at https://example.com/d/{BODY}/edit",
    f"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{BODY} and GITHUB_TOKEN=ghp_{'x' * 36}",
    "echo VGhlIG1lZXRpbmcgbW92ZWQgdG8gVGh1cnNkYXkgYXQgbm9vbg== | base64 -d",
    f"A key file begins with {PEM_START} and must never be committed.",
]


@pytest.mark.parametrize(("kind", "template", "secret"), SECRETS, ids=[row[0] for row in SECRETS])
def test_a_secret_gives_way_to_a_marker_and_the_rest_stays(kind, template, secret):
    expected = template.format(f"[REDACTED: {kind}]")
    assert redact(template.format(secret)) == (expected, [kind])
    assert redact(expected) == (expected, [])


@pytest.mark.parametrize("text", HARMLESS)
def test_text_that_only_speaks_of_secrets_stays_whole(text):
    assert redact(text) == (text, [])


def test_each_kind_is_reported_once_in_order():
    npm, github = SECRETS[0][2], SECRETS[1][2]
    assert redact(f"{github} {npm} {github}")[1] == ["GitHub token", "npm token"]


PIECES = [piece for _, template, secret in SECRETS for piece in (secret, *template.split("{}"))]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, " ", "\n", '"', "[REDACTED: password]"]), max_size=8))
def test_redacting_twice_changes_nothing(pieces):
    once, _ = redact("".join(pieces))
    assert redact(once) == (once, [])


def test_a_key_of_the_metadata_labels_lists_and_numbers_too(memory):
    metadata = {"password": ["swordfish"], "passcode": 829104, "port": 5432}
    entry = memory.learn("The staging login.", metadata=metadata)["entry_id"]
    marker = "[REDACTED: password]"
    [stored] = memory.inspect("entries", entries=[entry])["entries"]
    assert stored["metadata"] == {"password": [marker], "passcode": marker, "port": 5432}


def test_an_identifier_that_looks_like_a_key_is_kept_but_a_token_in_its_place_is_not(memory):
    metadata = {"file_id": BODY, "run_id": SECRETS[1][2], "other": BODY}
    entry = memory.learn("The budget.", external_id=BODY, metadata=metadata)["entry_id"]
    [stored] = memory.inspect("entries", entries=[entry])["entries"]
    assert stored["external_id"] == BODY
    assert stored["metadata"] == {
        "file_id": BODY,
        "run_id": "[REDACTED: GitHub token]",
        "other": "[REDACTED: generic API key/secret]",
    }


@pytest.mark.parametrize("seed", ["one", "two"])
def test_secrets_as_people_paste_them_go_and_their_look_alikes_stay(seed):
    secrets = [filled(line, seed) for line in sets("secrets")["tuned"]]
    harmless = [filled(line, seed) for line in sets("harmless")["tuned"]]
    stored, changed = list(filter(is_stored, secrets)), list(filter(is_changed, harmless))
    assert len(stored) <= 0.02 * len(secrets), stored
    assert len(changed) <= 0.005 * len(harmless), changed
