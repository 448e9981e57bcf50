"""A rubric that fits any change, for when no meta-judge is paid to write one."""

import msgspec

from sadd.engine.requests import Flow
from sadd.engine.run import Report, Run
from sadd.messages import _
from sadd.replies.steps import Dimension, Item, Rubric

_BEHAVIOUR = Dimension(
    "Behaviour",
    "How the changed code behaves beyond its own tests: on boundaries, on empty and bad input, and for each caller.",
    1,
)


def standard_rubric(run: Run) -> Flow[Report[Rubric]]:
    checklist = [
        Item("STD-1", _("Does it do all that was asked, or else all that it sets out to do?"), "essential"),
        Item("STD-2", _("Does all that worked before still work, other than what was meant to change?"), "essential"),
        Item("STD-3", _("Is it free of new security holes, and of answers fitted to the tests?"), "essential"),
        Item("STD-4", _("Are the existing tests as strict as before, other than where that was meant?"), "important"),
        Item("STD-5", _("Would a test fail if its main behaviour were wrong?"), "optional"),
    ]
    rubric = Rubric(checklist=checklist, rubric_dimensions=[_BEHAVIOUR])
    text = msgspec.yaml.encode({"checklist": checklist, "rubric_dimensions": [_BEHAVIOUR]}).decode()
    path = yield from run.save("rubric.yaml", lambda: text)
    return (yield from run.report(Rubric, rubric, text, path))
