"""What every runner's reader gives back."""

from dataclasses import dataclass, field

from sadd.patterns import pattern

_FIGURE = pattern(r"(?<!\d)(\d{1,9}) ([a-z]+(?: [a-z]+)?)")


@dataclass
class Report:
    """One run of one test runner, which printed the lines from `start` up to but not including `end`."""

    runner: str
    start: int = 0
    end: int = 0
    tests: int = 0
    failed: int = 0
    skipped: int = 0
    # Each failure's id, and the line where its details begin.
    failures: list[tuple[str, int]] = field(default_factory=list)
    unnamed: int = 0
    test_ids: list[str] = field(default_factory=list)
    # How many tests are left out of `test_ids` because they only hold others.
    parents: int = 0
    skipped_ids: list[str] = field(default_factory=list)
    stopped_early: str = ""
    # The output would look the same if the runner had been told to stop at its first failure.
    may_have_stopped: bool = False
    # What its tests print can lie outside its lines.
    leaks: bool = True

    @property
    def names_every_test(self) -> bool:
        # A file that is skipped whole is counted, but never named.
        return len(self.test_ids) + self.parents >= self.tests - self.skipped

    def saw(self, test_id: str, *, skipped: bool) -> None:
        self.test_ids.append(test_id)
        if skipped:
            self.skipped_ids.append(test_id)

    def expect_failures(self, count: int) -> None:
        """Hold the failures that were named against the summary's figure."""
        self.unnamed = max(0, count - len(self.failures))
        self.failed = max(count, len(self.failures))


def figures(summary: str) -> dict[str, int]:
    """`2 failed, 1 passed` as a dictionary."""
    return {word: int(number) for number, word in _FIGURE.findall(summary)}


class Outline:
    """The titles above a line in an indented tree of tests."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def path(self, indent: str, title: str) -> str:
        self._open = [*(entry for entry in self._open if entry[0] < len(indent)), (len(indent), title)]
        return " > ".join(title for _, title in self._open)
