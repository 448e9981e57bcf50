"""What a task points at: `@file`s, pasted images and the conversation's plan. Roles get a path that they can read."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from sadd import files, host
from sadd.engine.records import Attachment
from sadd.errors import SaddError
from sadd.messages import _
from sadd.patterns import pattern
from sadd.text import code, size

LARGEST_PLAN = 1_000_000
_MENTION = pattern(r"""(?<![\w`/.@-])@(?:"([^"\n]+)"|([^\s"'`,;:!?()（）、。]+))""")
_IMAGE = pattern(r"\[Image #(\d+)\]")
_SPEAKS_OF_A_PLAN = pattern(r"\b(?:the|this|that|your|our|above|approved) (?:\w+ )?plan\b|計画|プラン", re.IGNORECASE)
_PLAN_FILE = pattern(r'"(?:planFilePath":"([^"]+)|file_path":"([^"]*/plans/[^"/]+\.md))"')


@dataclass
class Attachments:
    found: list[Attachment] = field(default_factory=list)
    # The content for each name under the run's folder. Roles may not read the host's own folders.
    copies: dict[str, bytes] = field(default_factory=dict)
    # Rows of kind and name, for what cannot be passed on.
    missing: list[tuple[str, str]] = field(default_factory=list)

    def add_copy(self, attachment: Attachment, source: Path) -> None:
        self.found.append(attachment)
        self.copies[attachment.path] = source.read_bytes()


def gather(task: str, root: Path, cwd: Path, session: str, *, has_plan: bool) -> Attachments:
    """`session` is the id of the conversation, if there is one."""
    attached = Attachments()
    for name in dict.fromkeys(quoted or bare for quoted, bare in _MENTION.findall(re.sub(r"(?s)(`+).*?\1", "", task))):
        # A sentence may go on straight after the name, as it does in Japanese.
        spellings = (name, re.sub(r"#L?\d.*|\.$", "", name), re.sub(r"[^\x00-\x7f]+$", "", name))
        if path := next((it for one in spellings if one and _exists(it := cwd / os.path.expanduser(one))), None):
            place = path.resolve()
            attached.found.append(
                Attachment("file", name, str(place.relative_to(root) if place.is_relative_to(root) else place))
            )
        elif re.search(r"\.(?:md|txt|pdf|png|jpe?g|json|ya?ml|py|[jt]sx?)$|^[.~]?/", spellings[1]):
            attached.missing.append(("file", f"@{name}"))
    for number in dict.fromkeys(_IMAGE.findall(task)):
        if image := _of_conversation(host.temp_folder().parent, f"*/{session}/images/{number}.*", session):
            attached.add_copy(Attachment("image", f"[Image #{number}]", f"attachments/{image.name}"), image)
        else:
            attached.missing.append(("image", f"[Image #{number}]"))
    if not has_plan and _SPEAKS_OF_A_PLAN.search(task) and (plan := _latest_plan(session)):
        attached.add_copy(Attachment("plan", plan.name, "attachments/plan.md"), plan)
    return attached


def _exists(path: Path) -> bool:
    return len(bytes(path)) < 1000 and len(path.name.encode()) < 250 and path.exists()


def _of_conversation(folder: Path, place: str, session: str) -> Path | None:
    return next(folder.glob(place), None) if re.fullmatch(r"[\w-]+", session) else None


def _latest_plan(session: str) -> Path | None:
    """Plan mode writes its plan with a tool, so it is in no message. The transcript has the path."""
    transcript = _of_conversation(host.config_folder() / "projects", f"*/{session}.jsonl", session)
    named: list[Path] = []
    if transcript:
        with transcript.open(errors="replace") as entries:
            named = [Path(a or b) for entry in entries if "plan" in entry for a, b in _PLAN_FILE.findall(entry)]
    return next((path for path in reversed(named) if path.is_file() and path.stat().st_size <= LARGEST_PLAN), None)


def read_plan(name: str, root: Path, cwd: Path) -> str:
    path = (cwd / os.path.expanduser(name.removeprefix("@"))).resolve()
    if not path.is_file():
        raise SaddError(
            _("There is no plan at {path}. If `--plan` is part of the task, put it in backticks.").format(
                path=code(path)
            )
        )
    if path.stat().st_size > LARGEST_PLAN:
        raise SaddError(
            _("The plan {path} is over the limit of {limit}. Split it.").format(
                path=code(path), limit=size(LARGEST_PLAN)
            )
        )
    if host.ReadDenials(root).deny(str(path)):
        raise SaddError(_("One of your Read rules denies {path}, so no agent may be given it.").format(path=code(path)))
    return files.read_text(path)
