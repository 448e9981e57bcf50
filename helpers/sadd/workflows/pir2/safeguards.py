"""Step 5.7: the plan's risk, and the review and testing that it calls for."""

from sadd import roles, templates
from sadd.engine.requests import Flow
from sadd.rules import risk
from sadd.workflows.common.asking import ask
from sadd.workflows.pir2.records import tick
from sadd.workflows.pir2.state import Pir2Job
from sadd.workflows.pir2.testing import choose_scope


def weigh_risk(job: Pir2Job) -> Flow[None]:
    run, plan, before = job.run, job.plan.value, job.risk
    # Once code has changed, a new plan can add flags but not take any away.
    job.risk = risk.derive((before.flags if job.rounds else {}) | plan.flags)
    yield from _staff(job)
    yield from choose_scope(job)
    yield from run.save(
        "destructive-change-check.md", lambda: templates.render("notes/risk.md", job=job, meanings=risk.MEANINGS)
    )
    yield from tick(job, "5.7")


def _staff(job: Pir2Job) -> Flow[None]:
    """Who reviews and tests. Less than the risk calls for needs the user's word."""
    run, plan = job.run, job.plan.value
    if plan.reference and not job.review_index and roles.FIDELITY_REVIEWER not in job.reviewers:
        job.reviewers.append(roles.FIDELITY_REVIEWER)

    missing = [name for name in roles.REVIEWERS if name not in job.reviewers and job.risk.destructive]
    job.skip_tester = run.settings.skip_tester
    skips_tester = job.skip_tester and bool(job.risk.flags)
    if missing or skips_tester:
        answer = yield from ask(run, "plan", "risk", job=job, missing=missing, skips_tester=skips_tester)
        if answer.choice == "no":
            job.reviewers += missing
            job.skip_tester = job.skip_tester and not skips_tester
