"""Step 3: explorers map the code before anyone plans, and again for any role that asks."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from sadd.engine.requests import Flow, together
from sadd.engine.run import Run
from sadd.replies.pir2 import Explored, Implementation, Review, Triage
from sadd.replies.readers import Topic
from sadd.rules.division import MOST_EXPLORERS, explorer_batches
from sadd.text import line
from sadd.workflows.common.agents import Report, consult
from sadd.workflows.pir2 import cast
from sadd.workflows.pir2.state import Pir2Job

R = TypeVar("R", Implementation, Review)
DESIGNS = "docs/brainstorm"
MOST_TOPICS = 9


def triage(job: Pir2Job) -> Flow[Triage]:
    run = job.run
    top, designs = yield from run.fact("explore/names", lambda: _names(run))
    report = yield from consult(run, cast.TRIAGE, "explore/triage", "Triage", job=job, top=top, designs=designs)
    run.git_allowed = report.value.task_asks_for_git
    if (design := (report.value.design or "").rpartition("/")[2]) in designs:
        job.design_path = f"{DESIGNS}/{design}"
    return report.value


def _names(run: Run) -> tuple[list[str], list[str]]:
    objects, tree = run.store.objects, run.now.tree
    return objects.top_names(tree)[:100], [path.rpartition("/")[2] for path in objects.entries(tree, [DESIGNS])][-50:]


def survey(job: Pir2Job, chosen: Triage) -> Flow[None]:
    topics = chosen.explorers[:MOST_EXPLORERS] or [Topic("The code that the task touches", "sonnet")]
    yield from together(explore(job, topics), *([_validate(job)] if chosen.tech_validator else []))


def _validate(job: Pir2Job) -> Flow[None]:
    base, label = "explore/tech-validator", "Choose a dependency"
    job.explorations.append(
        (yield from consult(job.run, cast.TECH_VALIDATOR, base, label, file="tech-validation-01.md", job=job))
    )


def explore_design(job: Pir2Job) -> Flow[None]:
    return explore(job, [Topic("What the agreed design touches that the earlier reports do not cover", "sonnet")])


def explore(job: Pir2Job, topics: Sequence[Topic]) -> Flow[None]:
    job.explorations += yield from _reports(job, "explore", topics)
    job.sonnet_explored |= any(topic.model != "haiku" for topic in topics)


def _reports(job: Pir2Job, scope: str, topics: Sequence[Topic]) -> Flow[list[Report[Explored]]]:
    reports: list[Report[Explored]] = []
    for batch in explorer_batches(topics[:MOST_TOPICS], after_sonnet=job.sonnet_explored):
        earlier = [*job.explorations, *reports]
        reports += yield from together(*(_explorer(job, scope, topic, earlier) for topic in batch))
    return reports


def _explorer(job: Pir2Job, scope: str, topic: Topic, earlier: Sequence[object]) -> Flow[Report[Explored]]:
    run = job.run
    # Reviewers ask side by side, so the journal hands out the numbers.
    index = yield from run.fact(f"{scope}/index", lambda: len(run.journal.of_kind("index")) + 1, kind="index")
    return (
        yield from consult(
            run,
            cast.EXPLORER,
            f"{scope}/explorer-{index:02}",
            f"Explore: {line(topic.topic, 60)}",
            model=topic.model,
            file=f"exploration-{index:02}.md",
            job=job,
            topic=topic.topic,
            earlier=earlier,
        )
    )


def with_explorer(job: Pir2Job, scope: str, launch: Callable[..., Flow[Report[R]]]) -> Flow[Report[R]]:
    """An implementer or a reviewer may have questions explored once a round. `launch` is a partial `consult`."""
    report = yield from launch(explored=[])
    if report.value.exploration:
        explored = yield from _reports(job, scope, report.value.exploration[:MOST_EXPLORERS])
        report = yield from launch(explored=explored, validate=_no_more_exploring)
    return report


def _no_more_exploring(reply: Implementation | Review) -> Iterator[str]:
    if reply.exploration:
        yield "You have had your exploration for this round. Look the rest up yourself, and give the full report."
