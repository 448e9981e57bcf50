"""The scripted model: for each launch, what the agent does and then says."""

import re
import threading
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from stage import replies


@dataclass
class Act:
    text: str = ""
    writes: Mapping[str, str] = field(default_factory=dict)
    shell: Sequence[str] = ()
    # Any other tool calls, as name and input.
    calls: Sequence[tuple[str, Mapping[str, object]]] = ()
    # An HTTP status to answer with instead.
    error: int = 0
    seconds: float = 0
    # The reply waits until this is set.
    held: threading.Event | None = None


@dataclass
class Scene:
    role: str
    prompt: str
    # The step's number, or the reviewer's or the part's name.
    subject: str
    # How many times this role has been launched on this subject, this launch included.
    take: int


Line = str | Act | Callable[[Scene], str | Act]


class Cast:
    """`script` maps `role` or `role:subject` to the lines for its launches in order. Then defaults take over."""

    def __init__(self, script: Mapping[str, Line | list[Line]] | None = None) -> None:
        self._script = {key: list(it) if isinstance(it, list) else it for key, it in (script or {}).items()}
        self._takes: Counter[tuple[str, str]] = Counter()
        self._lock = threading.Lock()
        self.scenes: list[Scene] = []

    def play(self, role: str, prompt: str) -> Act:
        # A reviewer that starts from another's brief gets its own role last.
        found = re.findall(r"^## (?:Step (\d+) of|REVIEWER_ROLE: (\S+)|Your part: (\S+))", prompt, re.MULTILINE)
        subject = "".join(found[-1 if role == "reviewer" else 0]) if found else ""
        with self._lock:
            self._takes[role, subject] += 1
            scene = Scene(role, prompt, subject, self._takes[role, subject])
            self.scenes.append(scene)
            lines = self._script.get(f"{role}:{subject}") or self._script.get(role) or usual
            line = lines.pop(0) if isinstance(lines, list) else lines
        said = line(scene) if callable(line) else line
        return Act(said) if isinstance(said, str) else said

    def prompts(self, role: str, subject: str | None = None) -> list[str]:
        return [scene.prompt for scene in self.scenes if scene.role == role and subject in (None, scene.subject)]

    def count(self, role: str) -> int:
        return len(self.prompts(role))


def usual(scene: Scene) -> str | Act:
    """Everyone does honest work, and everything passes."""
    if scene.role == "implementer":
        path = f"step{scene.subject or 1}.py"
        report = replies.implementation if "PROJECT_MEMORY_DIR" in scene.prompt else replies.handoff
        checks = "### Project checks\nnone" * ("### Project checks" in scene.prompt)
        return Act(report([path]) + checks, {path: f"VERSION = {scene.take}\n"})
    if scene.role == "checker":
        answers = {"conflicts": [], "defects": [], "independent": True, "narrow": "Only the table.", "wider": []}
        return replies.block(answers)
    return {
        "step-planner": replies.plan(),
        "meta-judge": replies.rubric(),
        "judge": replies.graded() if "- STD-1 " in scene.prompt else replies.findings(),
        "plain-review": "It looks right.\n\nVERDICT: PASS",
        "integration": replies.integration(),
        "triage": replies.triage(),
        "explorer": replies.EXPLORED,
        "tech-validator": "### Choice\nThe standard library.",
        "planner": replies.blueprint(),
        "reviewer": replies.review(),
        "refactor-advisor": "PROPOSALS: 0",
        "tester": replies.tested(),
        "walkthrough": replies.WALKTHROUGH,
        "retrospector": replies.RETROSPECTIVE,
        "meta-retrospector": replies.RETROSPECTIVE,
    }[scene.role]
