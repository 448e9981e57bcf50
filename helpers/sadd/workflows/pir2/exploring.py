"""Steps 1 to 3: is the task new, what does the code look like, and does a design have to be agreed first?"""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, TypeVar

from sadd.engine.requests import Flow, both, together
from sadd.engine.run import Report, Run
from sadd.errors import unknown
from sadd.messages import _, listing
from sadd.replies.pir2 import Explored, Implementation, Review, TechChoice, Triage
from sadd.replies.readers import Topic
from sadd.replies.shapes import Shape
from sadd.roles import AGENTS, Role
from sadd.rules.division import MOST_EXPLORERS, explorer_batches
from sadd.rules.language import resume_intent
from sadd.terms import term
from sadd.text import line
from sadd.workflows.common.asking import ask, consult, converse
from sadd.workflows.common.job import Phase
from sadd.workflows.common.plans import dated_name
from sadd.workflows.pir2 import notes
from sadd.workflows.pir2.outcomes import Carried, Designed, Explorations, Opened, Triaged
from sadd.workflows.pir2.state import Pir2Job

TRIAGE = Role(AGENTS["triage"], "pir2/triage", Triage)
EXPLORER = Role(AGENTS["explorer"], "pir2/explore", Explored)
TECH_VALIDATOR = Role(AGENTS["tech-validator"], "pir2/validate", TechChoice)

R = TypeVar("R", Implementation, Review)

DESIGNS = "docs/brainstorm"
MOST_TOPICS = 9


def open_run(job: Pir2Job) -> Phase:
    run, chosen = job.run, listing(map(term, job.safeguards.reviewers))
    for name in run.settings.reviewers or ():
        if name not in job.known_reviewers:
            yield from notes.warn(
                run,
                _("{problem} Reviewing with: {chosen}.").format(
                    problem=unknown(_("reviewer"), name, job.known_reviewers), chosen=chosen
                ),
            )
    carried = yield from run.fact("read the handoff", lambda: notes.read_handoff(job.handoff_path), Carried)
    if not carried.exists:
        return [Opened("new", carried)]
    intent = resume_intent(run.start.resume_words or run.task)
    if intent == "mixed" and (yield from ask(run, "open", "resume", job=job, carried=carried)).choice == "resume":
        intent = "plain"
    opened = Opened("resume" if intent == "plain" else "passive-notice", carried)
    yield from run.show("notices/handoff.md", job=job.after(opened))
    return [opened]


def survey(job: Pir2Job) -> Phase:
    outcomes, _ = yield from both(_triage_and_explore(job), job.checks.start())
    return outcomes


def _triage_and_explore(job: Pir2Job) -> Phase:
    run = job.run
    top, designs = yield from run.fact("names in the project", lambda: _names(run))
    report = yield from consult(run, TRIAGE, "explore/triage", _("Triage"), job=job, top=top, designs=designs)
    design = (report.value.design or "").rpartition("/")[2]
    triaged = Triaged(report, f"{DESIGNS}/{design}" if design in designs else "")
    job = job.after(triaged)
    topics = report.value.explorers[:MOST_EXPLORERS] or [Topic(_("The code that the task touches"), "sonnet")]
    found = yield from together(_explore(job, topics, "survey"), *[_validate(job)] * report.value.tech_validator)
    return [triaged, *found]


def _names(run: Run) -> tuple[list[str], list[str]]:
    names = run.tree.store.names()
    designs = [name.rpartition("/")[2] for name in names if name.startswith(f"{DESIGNS}/")]
    return sorted({name.partition("/")[0] for name in names})[:100], sorted(designs)[-50:]


def _validate(job: Pir2Job) -> Flow[Explorations]:
    subject, label = "explore/tech-validator", _("Choose a dependency")
    report = yield from consult(job.run, TECH_VALIDATOR, subject, label, file="tech-validation-01.md", job=job)
    return Explorations([report], "survey", deep=False)


def needs_design(job: Pir2Job) -> bool:
    return job.mode != "resume" and job.every(Triaged)[-1].report.value.brainstorm


def brainstorm(job: Pir2Job) -> Phase:
    """A dialogue in the user's own conversation."""
    run = job.run
    answer = yield from converse(run, "brainstorm", "brainstorm", "pir2/brainstorm", job=job)
    if answer.choice != "design":
        return [Designed()]
    name = yield from dated_name(run, DESIGNS)
    return [Designed(answer.text, (yield from run.publish(DESIGNS, name, lambda: answer.text + "\n")))]


def explore_design(job: Pir2Job) -> Phase:
    topic = Topic(_("What the agreed design touches that the earlier reports do not cover"), "sonnet")
    return [(yield from _explore(job, [topic], "design"))]


def explore_for_plan(job: Pir2Job) -> Phase:
    return [(yield from _explore(job, job.plan.value.exploration, "plan"))]


def _explore(job: Pir2Job, topics: Sequence[Topic], purpose: Literal["survey", "design", "plan"]) -> Flow[Explorations]:
    reports = yield from _reports(job, "explore", topics)
    return Explorations(reports, purpose, deep=any(topic.model != "haiku" for topic in topics))


def _reports(job: Pir2Job, scope: str, topics: Sequence[Topic]) -> Flow[list[Report[Shape]]]:
    reports: list[Report[Shape]] = []
    after_sonnet = any(found.deep for found in job.every(Explorations))
    for batch in explorer_batches(topics[:MOST_TOPICS], after_sonnet=after_sonnet):
        earlier = [*job.explorations, *reports]
        reports += yield from together(*(_explorer(job, scope, topic, earlier) for topic in batch))
    return reports


def _explorer(job: Pir2Job, scope: str, topic: Topic, earlier: Sequence[object]) -> Flow[Report[Explored]]:
    run = job.run
    # Reviewers ask side by side, so the journal hands out the numbers.
    index = yield from run.fact(f"number {scope}", lambda: len(run.journal.of_kind("index")) + 1, kind="index")
    return (
        yield from consult(
            run,
            EXPLORER,
            f"{scope}/explorer-{index:02}",
            _("Explore: {topic}").format(topic=line(topic.topic, 60)),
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
        report = yield from launch(explored=explored, validate=_no_more_exploring, continues=False)
    return report


def _no_more_exploring(reply: Implementation | Review) -> Iterator[str]:
    if reply.exploration:
        yield _("You have had your exploration for this round. Look the rest up yourself, and give the full report.")
