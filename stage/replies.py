"""Well-formed replies for each role, with the parts that a scene wants to vary."""

from collections.abc import Sequence
from typing import Any

import yaml


def block(data: object) -> str:
    return f"```yaml\n{yaml.safe_dump(data, sort_keys=False, allow_unicode=True, width=200)}```"


def step(number: int, **changes: object) -> dict[str, Any]:
    return {
        "name": f"Part {number}",
        "description": f"Write part {number} of the discount.",
        "input": "The cart module.",
        "output": f"A module for part {number}.",
        "verification": "It imports.",
        "files": [f"step{number}.py"],
        "depends_on": [number - 1] if number > 1 else [],
        "type": "implementation",
        "artifact_type": "code",
        "complexity": "medium",
        "scope": "small",
        "risk": "low",
        "rationale": "A known pattern in one file.",
    } | changes


def plan(steps: int | Sequence[dict[str, Any]] = 3, checks: Sequence[str] = (), **more: object) -> str:
    listed = [step(number + 1) for number in range(steps)] if isinstance(steps, int) else list(steps)
    return block({"task_name": "discount", "checks": list(checks), **more, "steps": listed})


def rubric(question: str = "Is an unknown code ignored?", pitfalls: int = 1) -> str:
    traps = [{"id": f"P-{n}", "question": f"Is mistake {n} made?", "importance": "pitfall"} for n in range(pitfalls)]
    dimensions = [
        {"name": name, "description": f"{name} of the change.", "weight": weight}
        for name, weight in (("Correctness", 0.75), ("Fit", 0.25))
    ]
    checklist = [{"id": "CK-1", "question": question, "importance": "essential"}, *traps]
    return block({"checklist": checklist, "rubric_dimensions": dimensions})


def findings(
    scores: tuple[int, int] = (4, 5),
    issues: Sequence[tuple[str, str]] = (),
    pitfalls: Sequence[str] = ("NO",),
    summary: str = "The step does what it should.",
    **more: object,
) -> str:
    answers = {"CK-1": "YES"} | {f"P-{number}": answer for number, answer in enumerate(pitfalls)}
    return block(
        {
            "summary": summary,
            "checklist_results": [{"id": key, "evidence": "Line 2.", "answer": said} for key, said in answers.items()],
            "rubric_scores": [
                {"name": name, "evidence": "Tried on three carts.", "score": score}
                for name, score in zip(("Correctness", "Fit"), scores, strict=True)
            ],
            "issues": [{"priority": priority, "description": text} for priority, text in issues],
            **more,
        }
    )


def failing(issue: str = "The rate is taken twice.") -> str:
    return findings((2, 4), [("High", issue)], summary="The total is wrong.")


def graded(*issues: dict[str, object], score: int = 4, no: Sequence[int] = ()) -> str:
    """Findings on the standard rubric. `no` has the numbers of the items that are not met."""
    results = [{"id": f"STD-{n}", "evidence": "Line 2.", "answer": "NO" if n in no else "YES"} for n in range(1, 6)]
    scores = [{"name": "Behaviour", "evidence": "Tried on three carts.", "score": score}]
    return block({"summary": "It was tried.", "checklist_results": results, "rubric_scores": scores, "issues": issues})


def integration(*answers: str) -> str:
    said = enumerate(answers or ("YES",) * 3, 1)
    results = [{"id": f"INT-{number}", "evidence": "Tried from end to end.", "answer": it} for number, it in said]
    return block({"summary": "The steps were tried together.", "checklist_results": results, "issues": []})


def handoff(paths: Sequence[str], changes: str = "`rate(code)` gives a code's rate.", more: str = "") -> str:
    listed = "\n".join(f"- `{path}` (modified)" for path in paths) or "none"
    return (
        f"## Context for Next Steps\n\n### Files Modified\n{listed}\n\n### Key Changes Summary\n- {changes}\n\n{more}"
    )


def triage(*models: str, **more: object) -> str:
    explorers = [{"topic": f"Area {number}", "model": model} for number, model in enumerate(models or ["haiku"], 1)]
    return block({"brainstorm": False, "tech_validator": False, "explorers": explorers, **more})


def blueprint(more: str = "", flags: str = "- f1: the total is business logic.", commands: str = "none") -> str:
    return (
        "### Overview\nAdd a discount table.\n\n### Implementation steps\n1. Add the table in `step1.py`\n\n"
        f"### Risk flags\n{flags}\n\n### Verification\n- Test commands: {commands}\n\n{more}"
    )


def implementation(paths: Sequence[str], unresolved: str = "none", more: str = "", completed: str = "- 1") -> str:
    listed = "\n".join(f"- `{path}` — edited" for path in paths) or "none"
    ending = f"### Unresolved items\n{unresolved}\n\n{more}"
    return f"### Changed files\n{listed}\n\n### Completed steps\n{completed}\n\n" + ending


def review(*found: str, verdict: str = "") -> str:
    said = verdict or ("FAIL" if any("[High]" in finding for finding in found) else "PASS")
    return f"VERDICT: {said}\n\n### Findings\n" + ("\n".join(f"- {finding}" for finding in found) or "none")


def tested(verdict: str = "PASS", more: str = "") -> str:
    return f"VERDICT: {verdict}\n\n### Results\n- Code TEN on 1000: expected 900.\n\n{more}"


EXPLORED = "### Relevant files\n- `cart.py` — sums the lines; to change"
WALKTHROUGH = "### Short\nThe cart takes codes.\n\n### Full\nOne table holds them.\n\n### Lesson\nAmounts are cents."
RETROSPECTIVE = "### Summary\nNothing went wrong."
