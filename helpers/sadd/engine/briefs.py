"""The prompt for one launch. It quotes files up to a size, and only where the user's Read rules allow it."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby, islice
from pathlib import Path

from sadd import files, plugin, templates
from sadd.engine.records import Moment
from sadd.engine.requests import Converse, Launch
from sadd.engine.run import Run
from sadd.replies.describe import describe
from sadd.replies.shapes import YamlReply
from sadd.snapshots.changes import Change
from sadd.text import code, fence

# The host's decision (allow, ask or deny) on reading each absolute path.
ReadRules = Callable[[Sequence[str]], Mapping[str, str]]

INLINE = 60_000
MOST_FILES = 200
MOST_NAMED = 300


class Evidence:
    """With no `rules`, the host cannot be asked, and only what a role claimed to have edited is shown."""

    def __init__(self, run: Run, rules: ReadRules | None) -> None:
        self._run, self._rules = run, rules

    def _readable(self, paths: Sequence[str]) -> set[str]:
        if self._rules is None:
            return self._run.ledger.claimed.intersection(paths)
        absolute = {str(self._run.root / path): path for path in paths}
        decisions = self._rules(list(absolute)) if absolute else {}
        return {absolute[path] for path, decision in decisions.items() if decision == "allow"}

    def diff(self, changes: Sequence[Change]) -> str:
        if not changes:
            return "No file changed."
        # What was claimed comes first, so that nothing else can crowd it out.
        claimed = self._run.ledger.claimed
        changes = sorted(changes, key=lambda change: change.path not in claimed)
        readable = self._readable([change.path for change in changes[:MOST_FILES]])
        groups = groupby((change for change in changes if change.path in readable), lambda it: it.path in claimed)
        patch = "".join(self._run.tree.store.objects.patch(list(group)) for _, group in groups)
        kept, room, overflow = [], INLINE, False
        for piece in patch.removeprefix("diff --git ").split("\ndiff --git ") if patch else ():
            if len(piece) <= room:
                room -= len(piece)
                kept.append("diff --git " + piece)
            else:
                overflow = True
                kept.append("diff --git " + piece.partition("\n")[0] + "\n(too long)")
        whole = f"diffs/{zlib.crc32(patch.encode()):08x}.diff"
        if overflow:
            files.write(self._run.folder / whole, patch)
        return templates.render(
            "briefs/parts/diff.md",
            patch="\n".join(kept),
            whole=self._run.folder / whole if overflow else None,
            unshown=[change for change in changes if change.path not in readable],
            most=MOST_NAMED,
        ).strip()

    def files_at(self, moment: Moment, paths: Sequence[str]) -> str:
        """Files as they were at `moment`. Anything that the snapshot lacks, such as an ignored file, is only named."""
        root = f"{self._run.root}/"
        wanted = [path.removeprefix(root).removeprefix("./").rstrip("/") for path in paths]
        wanted = [path for path in wanted if path and not path.startswith(("/", ":")) and ".." not in path.split("/")]
        objects = self._run.tree.store.objects
        entries = dict(islice(objects.entries(moment.tree, wanted).items(), MOST_FILES))
        readable = sorted(self._readable(list(entries)))
        shown, room = {}, INLINE
        for path, content in zip(readable, objects.contents([entries[path] for path in readable]), strict=True):
            if len(content) <= room and b"\0" not in content:
                shown[path] = content.decode(errors="replace")
                room -= len(content)
        return templates.render(
            "briefs/parts/files.md",
            shown=shown,
            unshown=[path for path in entries if path not in shown],
            absent=[path for path in wanted if not any(f"{name}/".startswith(f"{path}/") for name in entries)],
        ).strip()

    def note(self, path: Path, most: int = 12_000) -> str:
        """The end of one of sadd's own logs or the host's memory files, unless a rule denies reading it."""
        if not path.is_file():
            return "none"
        if self._rules and self._rules([str(path)]).get(str(path)) == "deny":
            return "Withheld by the user's Read rules."
        text = path.read_bytes().decode("utf-8-sig", errors="replace")
        return fence(text if len(text) <= most else f"(only the end of {path})\n{text[-most:]}")

    def report(self, text: str, path: str, most: int = 20_000) -> str:
        """Another role's report, whole: inline if it is short enough, else by its path."""
        if len(text) <= most:
            return fence(text.strip())
        return f"It is long, so read all of {code(self._run.root / path)}."


def brief(run: Run, launch: Launch, rules: ReadRules | None) -> str:
    role = launch.role
    return templates.render(
        f"briefs/{role.brief}.md",
        run=run,
        role=role,
        cwd=launch.cwd,
        plugin_root=plugin.ROOT,
        evidence=Evidence(run, rules),
        format=describe(role.reply),
        is_yaml=issubclass(role.reply, YamlReply),
        # Someone else's agent has not got our agent file, so the brief carries it.
        borrowed=launch.offer.agent != f"sadd:{role.agent.name}",
        interrupted=run.ledger.was_interrupted(launch.ticket),
        rejected=launch.rejected,
        **launch.values,
    )


def repair(launch: Launch) -> str:
    """A short message for the agent that wrote the rejected reply, if it can still be reached."""
    return templates.render("briefs/parts/repair.md", rejected=launch.rejected, is_fresh=False)


def conversation(run: Run, request: Converse) -> str:
    return templates.render(f"briefs/{request.brief}.md", run=run, **request.values)
