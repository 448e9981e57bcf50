"""/brainstorm: the opening of /pir2 alone, which ends in a design document."""

from collections.abc import Sequence

from sadd.engine.records import Ending
from sadd.engine.requests import Action
from sadd.messages import _
from sadd.workflows.common.job import Phase, Row
from sadd.workflows.common.workflow import Workflow
from sadd.workflows.pir2 import exploring
from sadd.workflows.pir2.outcomes import Designed
from sadd.workflows.pir2.state import Pir2Job


class BrainstormJob(Pir2Job):
    SUMMARY = "summaries/brainstorm.md"
    BUILDS = False

    @property
    def commands(self) -> list[str]:
        return []

    def progress(self, open_requests: Sequence[Action]) -> list[Row]:
        design = Row("done" if self.design.text else "active" if self.explorations else "todo", _("Agree a design"))
        return [Row("done" if self.explorations else "active", _("Explore")), design]


def next_phase(job: BrainstormJob) -> Phase | Ending:
    if isinstance(job.last, Designed):
        return "passed" if job.last.text else "stopped"
    return exploring.brainstorm(job) if job.explorations else exploring.survey(job)


WORKFLOW = Workflow(BrainstormJob, next_phase, revision=1, usage="<topic>", flags=("model", "budget"))
