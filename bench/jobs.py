"""The measured jobs. Replies are padded to fixed sizes, in the parts that real replies spend their bytes on."""

from collections.abc import Callable, Sequence

from stage import replies
from stage.cast import Act, Cast, Line, Scene, usual

TASK = "Add a discount code to the cart"
_WORDS = "the total is computed from each line in whole cents and then reduced by the rate of the code "


def prose(size: int) -> str:
    return (_WORDS * (size // len(_WORDS) + 1))[: max(0, size)].strip()


def sized(size: int, reply: Callable[[str], str]) -> str:
    return reply(prose(size - len(reply("").encode())))


def _implementer(scene: Scene) -> Act:
    path = f"step{scene.subject or 1}{'b' * (scene.take - 1)}.py"
    content = {path: f"# {prose(296)}\n"}
    if not scene.subject:
        return Act(sized(3000, lambda text: replies.implementation([path], more=f"### Summary\n{text}")), content)
    more = f"### Decisions That Affect Later Steps\n- {prose(150)}\n\n### Verification Points\n- "
    return Act(sized(1000, lambda text: replies.handoff([path], f"`rate(code)` {prose(300)}", more + text)), content)


def _steps(plan: str, more: dict[str, Line | list[Line]] | None = None) -> Cast:
    script: dict[str, Line | list[Line]] = {
        "step-planner": plan,
        "meta-judge": sized(4000, replies.rubric),
        "implementer": _implementer,
        "judge": sized(3000, lambda text: replies.findings(summary=text)),
    }
    return Cast(script | (more or {}))


def job_a() -> Cast:
    """Three steps, of which the second fails once."""
    plan = replies.plan([replies.step(1, complexity="low"), replies.step(2), replies.step(3, risk="high")])
    failure = sized(3000, lambda text: replies.findings((2, 4), [("High", prose(300))], summary=text))
    return _steps(plan, {"judge:2": [failure]})


def chain(steps: int, checks: Sequence[str] = ()) -> Cast:
    return _steps(replies.plan(steps, checks))


def independent(steps: int) -> Cast:
    return _steps(replies.plan([replies.step(number + 1, depends_on=[]) for number in range(steps)]))


def job_b(*, fails_once: bool = False) -> Cast:
    """One explorer, one implementer, five reviewers, no proposals and no gate."""

    def padded(scene: Scene) -> str:
        return sized(3000, f"{usual(scene)}\n\n### Notes\n{{}}".format)

    roles = ("explorer", "planner", "reviewer", "refactor-advisor", "tester", "walkthrough", "retrospector")
    failure = sized(3000, f"{replies.review(f'[High] `step1.py:1` — {prose(200)}')}\n\n### Notes\n{{}}".format)
    script: dict[str, Line | list[Line]] = {**dict.fromkeys(roles, padded), "implementer": _implementer}
    return Cast(script | {"reviewer:correctness": [failure] * fails_once})
