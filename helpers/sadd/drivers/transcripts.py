"""The transcripts that Claude Code keeps of a conversation and of each of its agents, read as they grow."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from sadd import host
from sadd.errors import SaddError
from sadd.messages import _

# The host writes what has happened a moment later. This is how long it is given.
FLUSH_SECONDS = 5.0
POLL_SECONDS = 0.05
_READ = ("user", "assistant", "attachment", "queue-operation")
_PUT_OFF = re.compile(r"<tool_use_error>(?:This call has not run|Cancelled: parallel tool call)")
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]")


class Block(Struct):
    type: str
    text: str = ""
    id: str = ""
    name: str = ""
    input: dict[str, Any] = {}
    tool_use_id: str = ""
    content: Any = ""
    is_error: bool | None = None


class Said(Struct):
    content: str | list[Block] = ""
    id: str = ""
    model: str = ""
    # None in a row that was written before its message had ended.
    stop_reason: str | None = None
    usage: dict[str, Any] | None = None


class Row(Struct, rename="camel"):
    type: str
    uuid: str | None = None
    parent_uuid: str | None = None
    timestamp: str = ""
    message: Said = msgspec.field(default_factory=Said)
    # The host's own words, in the user's place.
    is_meta: bool = False
    is_compact_summary: bool = False
    is_api_error_message: bool = False
    error: Any = None
    content: Any = None
    attachment: dict[str, Any] = {}
    origin: dict[str, Any] | None = None
    tool_use_result: Any = None

    def blocks(self, kind: str) -> list[Block]:
        content = self.message.content
        return [it for it in ([Block("text", content)] if isinstance(content, str) else content) if it.type == kind]

    @property
    def text(self) -> str:
        return "".join(block.text for block in self.blocks("text"))

    @property
    def queued(self) -> str:
        """What the host has put in line for a model."""
        return text_of(self.content) if self.type == "queue-operation" else ""


@dataclass
class Call:
    """A tool call. `result` is None until it has returned."""

    id: str
    tool: str
    input: dict[str, Any]
    result: str | None = None
    is_error: bool = False

    @property
    def was_put_off(self) -> bool:
        """The host drops a call when news for the model comes first, or when a shell beside it fails."""
        return self.is_error and bool(_PUT_OFF.match(self.result or ""))


def text_of(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(text_of(part.get("text")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _parse(line: bytes) -> Row:
    if _SURROGATE.search(line):
        # JavaScript can cut a string in the middle of a character, and the half that is left cannot be stored.
        line = json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace")
    values = msgspec.json.decode(line, type=dict[str, Any])
    if values.get("type") not in _READ:
        values = {key: values[key] for key in ("type", "uuid", "parentUuid") if key in values}
    return msgspec.convert(values, Row)


@dataclass
class Transcript:
    path: Path
    rows: list[Row] = field(default_factory=list)
    calls: dict[str, Call] = field(default_factory=dict)
    queue: list[str] = field(default_factory=list)
    # The numbers of the lines that could not be read.
    damaged: list[int] = field(default_factory=list)
    # Whether the last line has no end, as yet or for good.
    is_torn: bool = False
    _size: int = 0
    _lines: int = 0

    def refresh(self) -> "Transcript":
        if not self.path.is_file():
            return self
        with self.path.open("rb") as file:
            file.seek(self._size)
            for line in file:
                self.is_torn = not line.endswith(b"\n")
                if self.is_torn:
                    break
                self._size, self._lines = self._size + len(line), self._lines + 1
                try:
                    if line.strip():
                        self._add(_parse(line))
                except (ValueError, msgspec.DecodeError):
                    self.damaged.append(self._lines)
        return self

    def _add(self, row: Row) -> None:
        self.rows.append(row)
        self.queue += filter(None, [row.queued])
        for block in row.blocks("tool_use"):
            self.calls.setdefault(block.id, Call(block.id, block.name, block.input))
        for block in row.blocks("tool_result"):
            if call := self.calls.get(block.tool_use_id):
                call.result, call.is_error = text_of(block.content), bool(block.is_error)

    @property
    def id(self) -> str:
        return self.path.stem.removeprefix("agent-")

    @property
    def damage(self) -> str:
        """Empty if every whole line was read."""
        if not self.damaged:
            return ""
        return _("Line {line} of the transcript {path} is damaged, or in a form that sadd does not know.").format(
            line=self.damaged[0], path=self.path
        )


class _Meta(Struct, rename="camel"):
    agent_type: str
    # The Agent call that launched it. A forked skill has none.
    tool_use_id: str = ""


class Transcripts:
    """Those of the conversation whose Bash tool has started this process."""

    def __init__(self) -> None:
        self.id = os.environ.get("CLAUDE_CODE_SESSION_ID", "")
        if not re.fullmatch(r"[\w-]+", self.id):
            raise SaddError(_("This command is for sadd's own skills, inside Claude Code."))
        self.folder = host.config_folder() / "projects"
        self._opened: dict[Path, Transcript] = {}
        self._metas: dict[Path, _Meta] = {}

    def _open(self, path: Path) -> Transcript:
        return self._opened.setdefault(path, Transcript(path)).refresh()

    def main(self) -> Transcript | None:
        # The folder's name comes from where Claude Code was started, which need not be where the shell is.
        return next(map(self._open, self.folder.glob(f"*/{self.id}.jsonl")), None)

    def _agents(self) -> Iterator[tuple[Path, _Meta]]:
        for path in self.folder.glob(f"*/{self.id}/subagents/agent-*.meta.json"):
            try:
                meta = self._metas.get(path) or msgspec.convert(json.loads(path.read_bytes()), _Meta)
            except (OSError, ValueError, msgspec.DecodeError):
                continue  # The host may be in the middle of writing it.
            self._metas[path] = meta
            yield path.with_name(path.name.replace(".meta.json", ".jsonl")), meta

    def of_type(self, agent_type: str) -> Iterator[Transcript]:
        """The latest to be written to comes first."""
        paths = [path for path, meta in self._agents() if meta.agent_type == agent_type and path.is_file()]
        return map(self._open, sorted(paths, key=lambda path: -path.stat().st_mtime_ns))

    def launched_by(self, call: Call) -> Transcript | None:
        return next((self._open(path) for path, meta in self._agents() if meta.tool_use_id == call.id), None)
