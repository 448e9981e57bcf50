"""Step 2, and /brainstorm alone: a dialogue in the user's own conversation that ends in a design document."""

from sadd.engine.records import Ending
from sadd.engine.requests import Flow
from sadd.workflows.common.asking import converse
from sadd.workflows.common.job import Row, Workflow
from sadd.workflows.pir2 import exploring
from sadd.workflows.pir2.records import dated_path
from sadd.workflows.pir2.state import Pir2Job


def discuss(job: Pir2Job) -> Flow[bool]:
    """Whether a design was agreed."""
    run = job.run
    answer = yield from converse(run, "brainstorm", "brainstorm", "pir2/brainstorm", job=job)
    if answer.choice == "design":
        job.design = answer.text
        path = yield from dated_path(run, exploring.DESIGNS)
        job.design_path = yield from run.publish(path, lambda: job.design + "\n")
    return bool(job.design)


class BrainstormJob(Pir2Job):
    SUMMARY = "summaries/brainstorm.md"

    def progress(self) -> list[Row]:
        talking = self.phase == "Plan"
        design = Row("done" if self.design else "active" if talking else "todo", "Agree a design")
        return [Row("done" if talking else "active", "Explore"), design]


def brainstorm(job: BrainstormJob) -> Flow[Ending]:
    yield from exploring.survey(job, (yield from exploring.triage(job)))
    job.enter("Plan")
    return "passed" if (yield from discuss(job)) else "stopped"


WORKFLOW = Workflow(BrainstormJob, brainstorm, usage="<topic>", flags=("model", "budget"))
