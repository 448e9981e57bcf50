"""Step 1: is this a new task, or the rest of an old one?"""

from pathlib import Path

from sadd import roles
from sadd.engine.requests import Flow
from sadd.errors import SaddError, unknown
from sadd.rules.language import resume_intent
from sadd.workflows.common.asking import ask
from sadd.workflows.pir2.state import Carried, Pir2Job
from sadd.workspace import files, handoff


def open_run(job: Pir2Job) -> Flow[None]:
    run = job.run
    yield from _choose_reviewers(job)
    job.carried = yield from run.fact("open/handoff", lambda: _read(job.handoff_path), Carried)
    if not job.carried.exists:
        return
    intent = resume_intent(run.task)
    if intent == "mixed" and (yield from ask(run, "open", "resume", job=job)).choice == "resume":
        intent = "plain"
    job.mode = "resume" if intent == "plain" else "passive-notice"
    yield from run.show("open", "notices/handoff.md", job=job)


def _read(path: Path) -> Carried:
    if not path.exists():
        return Carried()
    if not path.resolve().is_relative_to(path.parent.parent):
        return Carried(exists=True, problem=f"{path} links outside the project, so it is not read.")
    text = ""
    try:
        text = files.read_text(path)
        return Carried(exists=True, text=text, open=[box.text for box in handoff.read(path).open])
    except (SaddError, OSError) as error:
        return Carried(exists=True, text=text, problem=str(error))


def _choose_reviewers(job: Pir2Job) -> Flow[None]:
    settings = job.run.settings
    known = [*settings.usual_reviewers, roles.FIDELITY_REVIEWER]
    job.reviewers = [name for name in settings.reviewers or () if name in known] or settings.usual_reviewers
    for name in settings.reviewers or ():
        if name not in known:
            job.notices.append(f"{unknown('reviewer', name, known)} Reviewing with: {', '.join(job.reviewers)}.")
            yield from job.run.tell("open", job.notices[-1])
