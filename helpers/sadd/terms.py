"""Stored values in the reader's language. The journal, JSON and all logic keep them in English."""

import re

from sadd.messages import N_, _

_TERMS = {
    # How a run stands.
    N_("running"),
    N_("waiting"),
    N_("passed"),
    N_("failed"),
    N_("stopped"),
    N_("planned"),
    N_("unfinished"),
    N_("damaged"),
    # How a check stands.
    N_("red before the run"),
    N_("newly red"),
    N_("red, and not run before"),
    N_("cannot be compared"),
    N_("could not run"),
    N_("denied"),
    N_("timed out"),
    # What new tests showed, and what became of a file.
    N_("fail without the change"),
    N_("pass without the change"),
    N_("not shown"),
    N_("created"),
    N_("modified"),
    N_("deleted"),
    # What a check or a verdict is about.
    N_("Before the run"),
    N_("After the merge"),
    N_("The final tree"),
    N_("Whole run"),
    N_("Integration"),
    N_("Review"),
    N_("Test"),
    # The reviewers that come with sadd.
    N_("correctness"),
    N_("consistency"),
    N_("quality"),
    N_("security"),
    N_("architecture"),
    N_("reference-fidelity"),
}
# Subjects that name a step, a round or a reviewer.
_SUBJECTS = {
    r"Step (\d+)": N_("Step {name}"),
    r"Steps ([\d, ]+)": N_("Steps {name}"),
    r"Round (\d+)": N_("Round {name}"),
    r"Review: (.+)": N_("Review: {name}"),
}


def term(value: str) -> str:
    """Anything that is not known stays as it is, such as the name of a user's own reviewer."""
    if value in _TERMS:
        return _(value)
    for shape, message in _SUBJECTS.items():
        if found := re.fullmatch(shape, value):
            return _(message).format(name=term(found[1]))
    return value


def status_of(status: str, unverified: object = False) -> str:
    return _("{status}, unverified").format(status=term(status)) if unverified else term(status)
