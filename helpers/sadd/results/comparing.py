"""Whether anything fails now that did not fail before."""

import msgspec

from sadd.messages import _, ngettext
from sadd.patterns import pattern
from sadd.results.records import JUNIT, Counts, Names, Results

_ONLY_SAYS_THAT_IT_FAILED = pattern(r"g?make(?:\[\d+\])?: \*\*\* |npm (?:error|ERR!)|exit status \d+$")


class Comparison(msgspec.Struct, frozen=True, omit_defaults=True):
    # Failing tests and then complaints. One whose text was not kept reads "unnamed #...", which can still be quoted.
    new: tuple[str, ...] = ()
    same: tuple[str, ...] = ()
    # The counts are there even when the output gives no names.
    vanished: tuple[str, ...] = ()
    vanished_count: int = 0
    newly_skipped: tuple[str, ...] = ()
    newly_skipped_count: int = 0
    ran_nothing: bool = False
    # Why something new may fail that is not in `new`.
    doubt: str = ""


def _split(now: Names, before: Names) -> tuple[list[str], list[str]]:
    """What `before` lacks and what it shares. If it dropped some names, nothing is known to be lacking."""
    lacking, shared = now.split(before)
    return [] if before.dropped else lacking, shared


def _change(before: Results, now: Results, field: str, sign: int) -> int:
    """How far a figure has risen, or with a negative sign fallen. One runner's gain does not cover another's loss."""
    changes = {}
    for runner in before.runners | now.runners:
        old, new = (getattr(results.runners.get(runner, Counts()), field) for results in (before, now))
        changes[runner] = max(0, sign * int(new - old))
    return max(changes.pop(JUNIT, 0), sum(changes.values()))


def _ran_tests(results: Results) -> set[str]:
    return {runner for runner, counts in results.runners.items() if counts.tests > counts.skipped}


def _doubt(before: Results, now: Results, *, found_new: bool) -> str:
    if reason := now.missing or now.unread or now.stopped_early:
        return _("A program could not start: {reason}").format(reason=reason) if now.missing else reason
    if now.unnamed:
        return ngettext(
            "The output counts {count} failure that it does not name.",
            "The output counts {count} failures that it does not name.",
            now.unnamed,
        ).format(count=now.unnamed)
    if any(names.dropped for results in (before, now) for names in (results.failing, results.complaints)):
        return _("There are too many failures to compare them one by one.")
    if before.failed and (before.missing or before.unread or before.unnamed):
        return _("The earlier run does not show all that failed in it.")
    if found_new:
        return ""
    if now.unloaded:
        return now.unloaded
    if not before.failed:
        return _("The check passed before and fails now, and its output does not say why.")
    if not now.failing and all(map(_ONLY_SAYS_THAT_IT_FAILED.match, now.complaints.listed())):
        return _("The check fails without saying what is wrong, so it cannot be compared with the earlier run.")
    if now.exit_code not in (0, before.exit_code):
        return _("The exit code changed from {before} to {now}, and the output does not say why.").format(
            before=before.exit_code, now=now.exit_code
        )
    return ""


def compare(before: Results, now: Results) -> Comparison:
    """For two runs of one command. Nothing new fails only if both `new` and `doubt` are empty."""
    new_tests, same_tests = _split(now.failing, before.failing)
    new_complaints, same_complaints = _split(now.complaints, before.complaints)
    new = new_tests + new_complaints
    if not new:
        risen = {noun: total for noun, total in now.totals.items() if total > before.totals.get(noun, 0)}
        new = [
            _('The "{noun}" count rose from {before} to {now}.').format(
                noun=noun, before=before.totals.get(noun, 0), now=risen[noun]
            )
            for noun in risen
        ]
    vanished = _split(before.tests, now.tests)[0] if now.names_every_test else []
    # Skipped tests can be named as new only if the earlier ones were named.
    naming = [before.runners[JUNIT]] if JUNIT in before.runners else before.runners.values()
    named_before = len(before.skipped) >= sum(counts.skipped for counts in naming)
    skipped = _split(now.skipped, before.skipped)[0] if named_before else []
    comparison = Comparison(
        new=tuple(new),
        same=(*same_tests, *same_complaints),
        doubt=_doubt(before, now, found_new=bool(new)) if now.failed or (now.unread and JUNIT in now.runners) else "",
    )
    if now.unread or before.unread:
        return comparison
    return msgspec.structs.replace(
        comparison,
        vanished=tuple(vanished),
        vanished_count=max(len(vanished), _change(before, now, "tests", -1)),
        newly_skipped=tuple(skipped),
        newly_skipped_count=max(len(skipped), _change(before, now, "skipped", 1)),
        ran_nothing=bool(_ran_tests(before) - _ran_tests(now)),
    )
