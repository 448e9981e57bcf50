"""What a check's result means, given how the same command did before the work."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sadd.messages import _
from sadd.results import Comparison, Results, compare
from sadd.results.records import Names
from sadd.terms import term

CheckStatus = Literal["passed", "failed", "could not run", "denied", "timed out"]
Standing = Literal[
    "passed",
    "red before the run",
    # These count against the work.
    "newly red",
    "red, and not run before",
    # These show nothing either way, so the user decides.
    "cannot be compared",
    "could not run",
    "denied",
    "timed out",
]
CLEAR: tuple[Standing, ...] = ("passed", "red before the run")
RED: tuple[Standing, ...] = ("newly red", "red, and not run before")


# The output of a check to which the user said no.
DECLINED = "Declined at the dialog."


class CheckResult(Struct, omit_defaults=True):
    status: CheckStatus
    exit_code: int | None = None
    # The part of the output that matters. All of it is in the file `log`.
    output: str = ""
    log: str = ""
    results: Results = Results()
    # For one that timed out, the limit that cut it, if that was not `check_timeout`.
    limit: str = ""

    @property
    def ran(self) -> bool:
        return self.status in ("passed", "failed")

    @property
    def denied_by(self) -> Literal["user", "hook", "deny rule", "rules"]:
        if self.output.startswith("Permission to use Bash with command"):
            return "deny rule"
        return "user" if self.output == DECLINED else "hook" if "PreToolUse" in self.output else "rules"


class Measurement(Struct, frozen=True):
    """One run of a check, set against the baseline."""

    standing: Standing
    result: CheckResult
    comparison: Comparison = Comparison()
    # Whether it failed differently, or not at all, when it was run again on the same tree.
    flaky: bool = False
    # Whether its baseline was denied or timed out.
    lacks_baseline: bool = False


def weigh(now: CheckResult, before: CheckResult | None) -> Measurement:
    """Only a failure that was seen before is excused, and only if nothing else can be hiding behind it."""
    if now.status not in ("passed", "failed"):
        return Measurement(now.status, now)
    if now.status == "failed" and before and before.status in ("denied", "timed out"):
        said = _("Its run without the work gave no result ({status}), so the failure may be an old one.")
        doubt = Comparison(doubt=said.format(status=term(before.status)))
        return Measurement("cannot be compared", now, doubt, lacks_baseline=True)
    if before is None or not before.ran:
        return Measurement("passed" if now.status == "passed" else "red, and not run before", now)
    found = compare(before.results, now.results)
    if found.ran_nothing and not now.results.failing:
        return Measurement(
            "could not run", now, replace(found, doubt=_("It ran tests before the work, and now runs none."))
        )
    if now.status == "passed":
        return Measurement("passed", now, found)
    if found.new or before.status == "passed":
        return Measurement("newly red", now, found)
    return Measurement("cannot be compared" if found.doubt else "red before the run", now, found)


def after_rerun(first: Measurement, second: Measurement) -> Measurement:
    """A test counts against the work only if it newly fails both times."""
    if second.standing in CLEAR:
        return replace(second, flaky=True)
    if first.standing == second.standing == "newly red" and all(map(_is_only_tests, (first, second))):
        if again := tuple(name for name in second.comparison.new if name in first.comparison.new):
            return replace(second, comparison=replace(second.comparison, new=again))
        # Two flakes look the same as a new race.
        one, other = (it.comparison.new[0] for it in (first, second))
        doubt = _("It failed twice, but in different tests, such as {one} and {other}.").format(one=one, other=other)
        return Measurement("cannot be compared", second.result, replace(second.comparison, doubt=doubt), flaky=True)
    return second


def _is_only_tests(measured: Measurement) -> bool:
    found = measured.comparison
    return bool(found.new) and not found.doubt and set(found.new) <= set(measured.result.results.failing.listed())


def baseline_of(first: CheckResult, second: CheckResult) -> Measurement:
    """Of a check that failed before the work, only what failed both times is an excuse."""
    if second.status != "failed":
        return Measurement(second.status, second, flaky=first.status == "failed" and second.ran)
    old, new = first.results, second.results
    if new.unloaded and not new.has_passed_a_test:
        return Measurement("could not run", second, Comparison(doubt=new.unloaded))
    failing, complaints = _shared(new.failing, old.failing), _shared(new.complaints, old.complaints)
    kept = replace(second, results=replace(new, failing=failing, complaints=complaints))
    return Measurement("red before the run", kept, flaky=len(old.failing) + len(new.failing) != 2 * len(failing))


def _shared(names: Names, other: Names) -> Names:
    lacking, shared = names.split(other)
    return replace(Names.of(shared, 6000, len(shared)), dropped=names.dropped) if lacking else names
