"""Stored values in the reader's language. The journal, JSON and all logic keep them in English."""

import re

from sadd.messages import N_, _

# How a planned step is rated, and the kinds of work and of artifact that planners are told of.
RATINGS = (N_("low"), N_("medium"), N_("high"), N_("small"), N_("large"))
KINDS_OF_WORK: tuple[str, ...] = (N_("implementation"), N_("refactoring"), N_("bug fix"), N_("testing"))
KINDS_OF_WORK += (N_("code"), N_("documentation"), N_("configuration"))
_TERMS = {
    *RATINGS,
    *KINDS_OF_WORK,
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
    # How grave a finding is, and how much an item of a rubric counts.
    *(N_("Critical"), N_("High"), N_("Medium"), N_("Low")),
    *(N_("essential"), N_("important"), N_("optional"), N_("pitfall")),
    # Roles, and who did an implementer's work.
    *(N_("step-planner"), N_("meta-judge"), N_("implementer"), N_("judge"), N_("integration")),
    *(N_("triage"), N_("explorer"), N_("tech-validator"), N_("planner"), N_("checker"), N_("reviewer")),
    *(N_("refactor-advisor"), N_("tester"), N_("walkthrough"), N_("retrospector"), N_("meta-retrospector")),
    *(N_("implementer-subagent"), N_("implementer-shards"), N_("implementer-sequential"), N_("main")),
    # The phases that a receipt adds up costs by.
    *(N_("explore"), N_("brainstorm"), N_("plan"), N_("implement"), N_("review"), N_("test"), N_("close")),
    *(N_("retro"), N_("Total")),
    # Why an agent gave no report.
    *(N_("error"), N_("limit"), N_("login"), N_("killed"), N_("missing"), N_("no model"), N_("refused")),
    N_("invalid"),
    # What the user did to a run from outside.
    *(N_("stop"), N_("resume"), N_("note"), N_("relayed note"), N_("budget"), N_("undo"), N_("redo")),
}
# Subjects that name a step, a round or a reviewer.
_SUBJECTS = {
    r"Step (\d+)": N_("Step {name}"),
    r"step-(\d+)": N_("step-{name}"),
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
