"""What is kept of a check's output. It goes into the journal for every run of a check, so its size is bounded."""

import base64
import hashlib
from collections import Counter
from collections.abc import Sequence

import msgspec

JUNIT = "junit"
_DIGEST = 6
_LONGEST_NAME = 240
_UNNAMED = "unnamed #"


def digest(text: str) -> str:
    hashed = hashlib.blake2b(text.encode(errors="replace"), digest_size=6).digest()
    return base64.urlsafe_b64encode(hashed).decode()[:_DIGEST]


def shorten(text: str, most: int = _LONGEST_NAME) -> str:
    """Texts that differ still differ afterwards."""
    return text if len(text) <= most else f"{text[: most - _DIGEST - 1]}…{digest(text)}"


def key_of(name: str) -> str:
    """What identifies a name, whether it is given whole, shortened, or as the placeholder for one that was not kept."""
    return name.removeprefix(_UNNAMED) if name.startswith(_UNNAMED) else digest(shorten(name))


class Names(msgspec.Struct, frozen=True, omit_defaults=True):
    """A multiset of names: the first ones as text, the next ones as digests, and the rest only as a count."""

    texts: tuple[str, ...] = ()
    digests: str = ""
    dropped: int = 0

    @classmethod
    def of(cls, names: Sequence[str], text_bytes: int, most_digests: int) -> "Names":
        texts = []
        for name in map(shorten, names):
            text_bytes -= len(msgspec.json.encode(name)) + 1
            if text_bytes < 0:
                break
            texts.append(name)
        rest = names[len(texts) :]
        return cls(tuple(texts), "".join(map(key_of, rest[:most_digests])), max(0, len(rest) - most_digests))

    def __len__(self) -> int:
        return len(self.texts) + len(self.digests) // _DIGEST + self.dropped

    def listed(self) -> list[str]:
        """The texts, and a placeholder for each digest."""
        starts = range(0, len(self.digests), _DIGEST)
        return [*self.texts, *(_UNNAMED + self.digests[start : start + _DIGEST] for start in starts)]

    def split(self, other: "Names") -> tuple[list[str], list[str]]:
        """The names that `other` lacks, and those that it has too."""
        left = Counter(map(key_of, other.listed()))
        lacking: list[str] = []
        shared: list[str] = []
        for name in self.listed():
            key = key_of(name)
            (shared if left[key] > 0 else lacking).append(name)
            left[key] -= 1
        return lacking, shared


class Counts(msgspec.Struct, frozen=True, omit_defaults=True):
    # The skipped tests are among these. Without -v, go test names only packages, and each counts as one test.
    tests: int = 0
    # This includes subtests, and files that did not load.
    failed: int = 0
    # This includes expected failures and tests marked as to do.
    skipped: int = 0


class Results(msgspec.Struct, frozen=True, omit_defaults=True):
    exit_code: int = 0
    root: str = ""
    runners: dict[str, Counts] = {}
    failing: Names = Names()
    skipped: Names = Names()
    # Every test, from the runs that name them all.
    tests: Names = Names()
    names_every_test: bool = False
    # How many failures the summaries count beyond those in `failing`.
    unnamed: int = 0
    # Why some of the check may never have run, as a sentence.
    stopped_early: str = ""
    # The sign that some tests, or all, did not load, as a sentence.
    unloaded: str = ""
    # Why some of the output could not be read, as a sentence.
    unread: str = ""
    # The normalised lines that belong to no test runner. They are kept only if the check failed.
    complaints: Names = Names()
    # The figures in summaries such as "Found 3 errors", by their noun.
    totals: dict[str, int] = {}
    # The line that shows that a program could not start.
    missing: str = ""
    # What npm said that it was running.
    script: str = ""

    @property
    def shows_failure(self) -> bool:
        """Whether a test runner's own summary reports failures, whatever the exit code is."""
        return any(counts.failed for counts in self.runners.values())

    @property
    def has_passed_a_test(self) -> bool:
        return any(counts.tests > counts.failed + counts.skipped for counts in self.runners.values())

    @property
    def failed(self) -> bool:
        return bool(self.exit_code or self.shows_failure or self.missing)
