"""The prompt for one launch. It quotes files up to a size, and only where the user's Read rules allow it."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from pathlib import Path

from sadd import files, plugin, templates
from sadd.engine import isolation
from sadd.engine.interval import Interval
from sadd.engine.records import Moment
from sadd.engine.requests import Converse, Launch
from sadd.engine.run import Run
from sadd.engine.secrets import Secrets
from sadd.git import tracked
from sadd.replies.describe import describe
from sadd.replies.shapes import YamlReply
from sadd.replies.steps import Findings, Rubric
from sadd.roles import Agent
from sadd.rules import excerpts
from sadd.text import code, fence

# The host's decision (allow, ask or deny) on reading each absolute path.
ReadRules = Callable[[Sequence[str]], Mapping[str, str]]

INLINE = 60_000
LARGEST_QUOTED_FILE = 500_000
MOST_FILES = 200
MOST_NAMED = 300
# These agents are launched again and again, so their format is in the system prompt, where the cache serves it.
_USUAL_REPLIES: dict[str, type[YamlReply]] = {"judge": Findings, "meta-judge": Rubric}


class Evidence:
    """With no `rules`, the host cannot be asked, so only claimed files are shown, or in a review tracked ones."""

    def __init__(self, run: Run, rules: ReadRules | None) -> None:
        self._run, self._rules = run, rules

    def _readable(self, paths: Sequence[str]) -> set[str]:
        allowed = set(paths) - self._secrets.among(paths)
        if self._rules is None:
            run = self._run
            deleted = (change.path for change in run.so_far.changes if not change.new)
            return allowed & (tracked(run.root).union(deleted) if run.tree.has_base else run.ledger.claimed)
        places = {path: [str(self._run.root / it) for it in self._secrets.with_origins(path)] for path in allowed}
        decisions = self._rules(sorted({place for some in places.values() for place in some})) if places else {}
        return {path for path, some in places.items() if all(decisions.get(place) == "allow" for place in some)}

    @cached_property
    def _secrets(self) -> Secrets:
        return Secrets(self._run)

    @property
    def users_work(self) -> list[str]:
        """The files that hold uncommitted work of the user's, or may: the latest first."""
        moments, run = self._run.tree.moments, self._run
        edited = (it.path for it in reversed(run.so_far.history) if it.is_the_user_s and it.change.new)
        paths = dict.fromkeys((*edited, *(moments[0].uncommitted if moments else ())))
        return run.own_files.others(paths)

    @property
    def perhaps_users(self) -> list[str]:
        return sorted(set(self._run.so_far.uncertain) - self._run.ledger.claimed)

    def diff(self, work: Interval) -> str:
        if not (changes := work.isolated()):
            return "No file changed."
        # What was claimed comes first, so that nothing else can crowd it out.
        claimed = self._run.ledger.claimed
        changes = sorted(changes, key=lambda change: change.path not in claimed)
        readable = self._readable([change.path for change in changes[:MOST_FILES]])
        groups = groupby((change for change in changes if change.path in readable), lambda it: it.path in claimed)
        patch = self._secrets.masked("".join(work.tree.store.objects.patch(list(group)) for _, group in groups))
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
            shared=work.shared,
            most=MOST_NAMED,
        ).strip()

    def code_at(
        self, moment: Moment, cited: Sequence[str], paths: Sequence[str], room: int, *, keeps_copy: bool = False
    ) -> str:
        """The lines that a planner `cited`, and then any short one of `paths`, as they were at `moment`.

        With `keeps_copy`, what is not quoted whole is saved too, for a role that must not see the tree's later state.
        """
        places = [*excerpts.places_in(cited), *map(excerpts.Place, paths)][:MOST_FILES]
        places = [replace(it, path=path) for it in places if (path := self._inside(it.path))]
        wanted = list(dict.fromkeys(it.path for it in places))
        objects, first = self._run.tree.store.objects, self._run.tree.moments[0]
        present = objects.entries(moment.tree, wanted)
        readable = self._readable([path for path in wanted if _is_plain_file(present.get(path, ""))])
        now = self._texts({path: present[path] for path in sorted(readable)})
        # These only show where the cited lines have moved to, and are never quoted.
        then = self._texts(objects.entries(first.tree, list(now))) if cited and moment.index else now
        chosen = excerpts.choose(places, then, now, room)
        absent = [path for path in wanted if not any(f"{name}/".startswith(f"{path}/") for name in present)]
        planned = set(map(self._inside, paths))
        whole = {it.place.path for it in chosen if it.text == now[it.place.path]}
        copies = {path: f"{zlib.crc32(now[path].encode()):08x}.txt" for path in now if keeps_copy and path not in whole}
        for path, name in copies.items():
            files.write(self._run.folder / "baselines" / name, now[path])
        withheld = [it for it in places if it.path not in now and it.path not in absent]
        return templates.render(
            "briefs/parts/files.md",
            excerpts=[it for it in chosen if it.text is not None],
            unshown=[it.place for it in chosen if it.text is None] + withheld,
            copies=list(copies.items()),
            absent=[path for path in absent if path in planned],
        ).strip()

    def _inside(self, path: str) -> str:
        """From the project's root, or empty if it leads out."""
        path = path.removeprefix(f"{self._run.root}/").removeprefix("./").rstrip("/")
        return "" if path.startswith(("/", ":")) or ".." in path.split("/") or "\0" in path else path

    def _texts(self, entries: Mapping[str, str]) -> dict[str, str]:
        """The masked text of each that is UTF-8, and neither a link nor huge."""
        plain = {path: entry for path, entry in entries.items() if _is_plain_file(entry)}
        texts = {}
        for path, content in zip(plain, self._run.tree.store.objects.contents(list(plain.values())), strict=True):
            with suppress(UnicodeDecodeError):
                if len(content) <= LARGEST_QUOTED_FILE and b"\0" not in content:
                    texts[path] = self._secrets.masked(content.decode())
        return texts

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


def _is_plain_file(entry: str) -> bool:
    return entry.startswith("100")


def brief(run: Run, launch: Launch, rules: ReadRules | None, *, is_continued: bool = False) -> str:
    """For an agent that `is_continued`, only what has happened since its last reply."""
    role = launch.role
    return templates.render(
        f"briefs/{role.brief}{'-again' * is_continued}.md",
        run=run,
        role=role,
        cwd=launch.cwd,
        isolation=isolation.setup(run),
        plugin_root=plugin.ROOT,
        evidence=Evidence(run, rules),
        format="" if role.agent.name in _USUAL_REPLIES else describe(role.reply),
        is_yaml=issubclass(role.reply, YamlReply),
        # Someone else's agent has not got our agent file, so the brief carries it.
        borrowed=launch.offer.agent != f"sadd:{role.agent.name}",
        system_prompt=system_prompt,
        interrupted=run.ledger.was_interrupted(launch.ticket),
        rejected=launch.rejected,
        **launch.values,
    )


def repair(launch: Launch) -> str:
    """A short message for the agent that wrote the rejected reply, if it can still be reached."""
    return templates.render("briefs/parts/repair.md", rejected=launch.rejected, is_fresh=False)


def conversation(run: Run, request: Converse) -> str:
    return templates.render(f"briefs/{request.brief}.md", run=run, **request.values)


def system_prompt(agent: Agent) -> str:
    usual = _USUAL_REPLIES.get(agent.name)
    ending = templates.render("briefs/parts/format.md", format=describe(usual), is_yaml=True) if usual else ""
    return f"{templates.render(f'agents/{agent.name}.md').strip()}\n\n{ending}".strip()
