import base64
import json
import os
import random
import string
import subprocess
import sys
import tracemalloc
from pathlib import Path
from unittest import mock

import pytest

from sadd import masking
from sadd.masking import known_in, known_in_environment, mask_file, replace_known
from sadd.results import read_output


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


def encoded(value):
    return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")


TOKENS = {
    "aws": "AK" + "IA" + noise(16, string.ascii_uppercase),
    "github": "gh" + "p_" + noise(36),
    "github fine-grained": "github" + "_pat_" + noise(22) + "_" + noise(59),
    "gitlab": "gl" + "pat-" + noise(20),
    "slack": "xo" + "xb-1234567890-9876543210-" + noise(24),
    "slack webhook": "https://hooks." + "slack.com/services/T0123ABCD/B0123ABCD/" + noise(24),
    "stripe": "sk" + "_live_" + noise(99),
    "openai": "sk" + "-" + noise(20) + "T3Bl" + "bkFJ" + noise(20),
    "openai project": "sk" + "-proj-" + noise(120),
    "anthropic": "sk" + "-ant-api03-" + noise(40) + "-_" + noise(53),
    "npm": "np" + "m_" + noise(36),
    "pypi": "py" + "pi-AgEIcHlwaS5vcmc" + noise(90),
    "jwt": ".".join([encoded({"alg": "HS256"}), encoded({"sub": "ann", "admin": True}), noise(43)]),
    "sendgrid": "S" + "G." + noise(22) + "." + noise(43),
    "discord": "M" + noise(23) + "." + noise(6) + "." + noise(27),
    "mailchimp": noise(32, "0123456789abcdef") + "-us" + "12",
    "square": "sq0" + "csp-" + noise(43),
    "telegram": "123456789" + ":" + noise(35),
}
PASSWORD = "hun" + "ter2024"
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
BODY = base64.encodebytes(random.Random(1).randbytes(57 * 6 + 8)).decode().split()
KEY = "\n".join([BEGIN, *BODY, END])
PLACES = [
    "PASSWORD={}",
    "export DB_PASS='{}'",
    "  password: {}",
    '{{"api_key": "{}", "user": "ann"}}',
    r'"{{\"clientSecret\":\"{}\"}}"',
    "connect(user='ann', password='{}')",
    "GET /orders?access_token={}&page=2",
    "Server=db;Password={};Port=1433",
    "postgres://ann:{}@db:5432/shop",
    "redis://:{}@cache",
    "Authorization: Basic {}",
    "{{'authorization': 'token {}'}}",
    "sent Bearer {} twice",
]
ORDINARY = """\
tests/test_auth.py::test_password_reset[token=expired] PASSED [ 50%]
tests/test_auth.py::test_login[ann-password=wrong123] FAILED
FAILED tests/test_secret.py::test_token - AssertionError
FAILED tests/test_secret.py::test_rejects_a_token_after_30_days - PytestUnraisableExceptionWarning
ok 3 - password: too short
not ok 4 - PASSWORD=short is refused
--- FAIL: TestLogin/password=wrong123 (0.00s)
test auth::token::v2_is_accepted ... ok
  ✓ sends a Bearer authentication header (3 ms)
src/user.ts(4,3): error TS2741: missing in type '{ password: string; secret: Uint8Array; }'.
    password: URLPatternComponentResult, credentials: 'include', ENV_API_KEY = "ANTHROPIC_API_KEY"
    token = base64.b64encode(password)
    client = Client(api_key=settings.api_key, password=password2fa[0])
E   {'password': 'must have 8 characters', 'token': 'Identifier'}
SyntaxError: Unexpected token: punc
Authorization: required
max_token=12000000 PWD=/home/ann PASSWORD=${DB_PASSWORD} SECRET=None
commit 448423b1c9e0a7d2f35b86c4d1e97f0a2b3c4d5e, request 123e4567-e89b-12d3-a456-426614174000
/tmp/pytest-of-ann/pytest-12/test_password_reset_token0/secret.py:12: APPLICATION_SETTINGS_MODULE
listening on http://203.0.113.7:8080/users/@ann and ssh://git@example.test:22/shop
\x1b[31m3 failed\x1b[0m, 120 passed in 1.20s\r
"""


@pytest.fixture
def mask(tmp_path):
    def masked(text, known=()):
        (tmp_path / "raw").write_bytes(text.encode(errors="surrogateescape"))
        mask_file(tmp_path / "raw", tmp_path / "masked", known)
        return (tmp_path / "masked").read_bytes().decode(errors="surrogateescape")

    return masked


@pytest.mark.parametrize("token", TOKENS.values(), ids=TOKENS)
def test_a_token_is_masked_whole(mask, token):
    for place in ("{}", "got {}.", "x={}&y", r"'one\n{}'", "x%3D{}"):
        assert mask(place.format(token)) == place.format("[masked]")
    assert known_in(f"ANYTHING={token}\n".encode()) == {token}


@pytest.mark.parametrize("place", PLACES)
def test_a_password_is_recognised_by_its_place(mask, place):
    assert mask(place.format(PASSWORD)) == place.format("[masked]")
    assert mask(place.format(f"\x1b[1;31m{PASSWORD}\x1b[0m")) == place.format("[masked]")
    assert known_in(place.format(PASSWORD).encode()) == {PASSWORD}


def test_a_plain_word_is_masked_where_it_is_assigned_but_not_everywhere(mask):
    assert mask("PASSWORD=" + "postgres on postgres") == "PASSWORD=[masked] on postgres"
    assert known_in(b"PASSWORD=" + b"postgres") == set()
    assert known_in(b"PASSWORD=" + b"Ann.Lee1999") == {"Ann.Lee1999"}


def test_colours_inside_a_token_do_not_hide_it_and_other_lines_keep_theirs(mask):
    token = TOKENS["github"]
    assert mask(f"\x1b[32mok\x1b[0m\n\x1b[31m{token[:4]}\x1b[m{token[4:]}\n") == "\x1b[32mok\x1b[0m\n[masked]\n"


@pytest.mark.parametrize("separator", ["\n", "\r\n", "\nE       ", "\\n", " "])
def test_every_line_of_a_private_key_is_masked(mask, separator):
    masked = separator.join([BEGIN, *["[masked]"] * len(BODY), END])
    assert mask(KEY.replace("\n", separator) + "\n" + ORDINARY) == masked + "\n" + ORDINARY


def test_a_key_that_is_cut_short_does_not_swallow_the_rest(mask):
    assert mask(f"{BEGIN}\n{BODY[0]}\n{ORDINARY}") == f"{BEGIN}\n[masked]\n{ORDINARY}"


def test_ordinary_output_and_other_encodings_stay_as_they_are(mask):
    assert mask(ORDINARY) == ORDINARY
    assert mask("") == ""
    assert mask(f"\udcff\0 é {TOKENS['aws']} \udce9") == "\udcff\0 é [masked] \udce9"


def test_a_real_run_has_the_same_results_once_masked(tmp_path, mask):
    (tmp_path / "test_secret.py").write_text(
        "import pytest\n"
        "@pytest.mark.parametrize('case', ['token=expired', 'password=wrong123', 'password=wrong456'])\n"
        f"def test_token(case): print({TOKENS['github']!r}); assert '456' in case\n"
    )
    command = [sys.executable, "-m", "pytest", "-v", "--color=yes"]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout
    assert TOKENS["github"] in output
    assert TOKENS["github"] not in mask(output)
    raw, masked = (read_output(tmp_path / name, tmp_path, exit_code=1) for name in ("raw", "masked"))
    assert masked == raw
    assert "test_token[password=wrong123]" in repr(masked)


def test_only_the_owner_can_read_the_copy(tmp_path, mask):
    mask("new")
    assert (tmp_path / "masked").stat().st_mode & 0o777 == 0o600
    (tmp_path / "masked").chmod(0o644)
    assert mask("x") == "x"
    assert (tmp_path / "masked").stat().st_mode & 0o777 == 0o600


def test_known_values_are_literal_and_the_longest_wins():
    known = ["", "a.c+", "a.c+def", "mask", "two\nlines"]
    assert replace_known("a.c+def abcc a.c+ mask two\nlines", known) == "[masked] abcc [masked] [masked] [masked]\n"


def test_a_private_file_gives_its_secrets_and_none_of_its_settings():
    phrase, signing = "correct horse " + "battery staple", noise(64, "0123456789abcdef")
    settings = "HOST=localhost\nDEBUG=true\nNODE_ENV=development\nPORT=5432\nSSH_KEY=/home/ann/.ssh/id_ed25519\n"
    secrets = f'PASSPHRASE="{phrase}"\r\nSIGNING_KEY={signing} # rotated\nSALT={noise(40)}\nDB_PWD=a;b&{PASSWORD}\n'
    assert known_in((settings + secrets).encode()) == {phrase, signing, noise(40), f"a;b&{PASSWORD}"}
    assert known_in(f"//registry.example.test/:_authToken={PASSWORD}\n".encode()) == {PASSWORD}
    assert known_in(KEY.encode()) == known_in(json.dumps({"private_key": KEY}).encode()) == set(BODY)


def test_source_code_and_binary_files_give_nothing():
    assert known_in(f'{ORDINARY}"integrity": "sha512-{noise(86)}=="\n'.encode()) == set()
    assert known_in(f"\0PASSWORD={PASSWORD}".encode()) == set()


def test_the_environment_gives_its_secrets():
    settings = {"PWD": "/home/ann/Shop2", "COMMIT": noise(40, "0123456789abcdef"), "USE_TOKEN": "true", "X": "\udcff"}
    secrets = {"DB_PASSWORD": f'a "b" {PASSWORD}', "DATABASE_URL": f"mysql://ann:{PASSWORD}@db", "DEPLOY": KEY}
    with mock.patch.dict(os.environ, settings | secrets, clear=True):
        assert known_in_environment() == {f'a "b" {PASSWORD}', PASSWORD, *BODY}


@pytest.mark.parametrize(("text", "imported"), [(ORDINARY, False), (TOKENS["aws"], True)], ids=["ordinary", "token"])
def test_the_library_is_imported_only_for_what_may_be_a_token(tmp_path, text, imported):
    text = text.replace("URLPattern", "")  # A long name with an acronym is not told from a token.
    (tmp_path / "raw").write_text(text)
    script = (
        "import sys; from pathlib import Path; from sadd.masking import *\n"
        f"replace_known({TOKENS['github']!r}, ['other']); mask_file(Path('raw'), Path('masked'), [])\n"
        "print('detect_secrets' in sys.modules)"
    )
    env = os.environ | {"PYTHONPATH": str(Path(masking.__file__).parents[1])}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env) == f"{imported}\n".encode()


@pytest.mark.parametrize("seed", range(6))
def test_secrets_go_and_all_else_stays_wherever_the_chunks_end(mask, monkeypatch, seed):
    monkeypatch.setattr(masking, "_LONGEST_SECRET", 8000)
    monkeypatch.setattr(masking, "_CHUNK", 25_000)
    chance, separator = random.Random(seed), "\n "[seed % 2]
    pairs = [(token, "[masked]") for token in [*TOKENS.values(), "a known value"]]
    pairs += [(place.format(PASSWORD), place.format("[masked]")) for place in PLACES]
    pairs += [(" ".join(KEY.split()), " ".join([BEGIN, *["[masked]"] * len(BODY), END]))] * 3
    pairs += [(text, text) for text in ("é日本\udcff", "12 passed", "password: string", "tests/test_secret.py")] * 4
    raw, expected = (separator.join(side) for side in zip(*chance.choices(pairs, k=1500), strict=True))
    assert mask(raw, ["a known value"]).split(separator) == expected.split(separator)


def test_memory_does_not_grow_with_a_line(tmp_path, monkeypatch):
    monkeypatch.setattr(masking, "_CHUNK", 100_000)
    (tmp_path / "raw").write_text("- " * 1_500_000)
    tracemalloc.start()
    try:
        mask_file(tmp_path / "raw", tmp_path / "masked", [])
        assert tracemalloc.get_traced_memory()[1] < 1_500_000
    finally:
        tracemalloc.stop()
    assert (tmp_path / "masked").stat().st_size == 3_000_000
