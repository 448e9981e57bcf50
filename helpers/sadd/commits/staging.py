"""The user's index has to take the run's lines too, or it would show them as reverted. What the user staged stays.

It takes them before the first commit, as with `git add`, so that a crash leaves them staged and nothing reversed.
"""

from collections.abc import Collection

from sadd.commits.plan import Plan
from sadd.commits.repository import Entries, refusal
from sadd.files import bytes_of, name_of
from sadd.git import join_nul, split_nul
from sadd.snapshots.objects import stage

_EMPTY_FILE = " e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"


class Staging:
    def __init__(self, plan: Plan) -> None:
        """Any file whose staged lines cannot be merged with the run's joins the plan's `refused`."""
        self._plan, self._git = plan, plan.repository.git
        # Git's letter for each entry, which shows the flags that writing an entry clears.
        self._letters: dict[str, str] = {}
        after = plan.after
        self._found = self._read(after)
        self._announced = self._intended_to_add()
        self._wanted: Entries = {}
        for path, entry in after.items():
            staged = self._found[path]
            merged = plan.blobs.merge(staged, plan.before[path], entry)
            if merged is not None:
                self._wanted[path] = merged
            elif (path, staged) in plan.written or path in self._announced:
                self._wanted[path] = entry
            elif staged == plan.working[path]:
                self._wanted[path] = staged
            else:
                plan.refused[path] = "staged"

    def _read(self, paths: Collection[str]) -> Entries:
        wanted, found = {bytes_of(path): path for path in paths}, dict.fromkeys(paths, "")
        for record in split_nul(self._git("ls-files", "-z", "--stage", "-v")) if paths else ():
            info, _, name = record.partition(b"\t")
            if name in wanted:
                self._letters[wanted[name]], mode, blob, _ = info.decode().split()
                found[wanted[name]] = f"{mode} {blob}"
        return self._plan.blobs.take(found)

    def _intended_to_add(self) -> set[str]:
        """`git add -N` leaves an empty file in the index."""
        if not any(entry.endswith(_EMPTY_FILE) for entry in self._found.values()):
            return set()
        return set(map(name_of, split_nul(self._git("diff-files", "-z", "--name-only", "--diff-filter=A"))))

    def stage(self) -> None:
        if self._read(self._found) != self._found or self._plan.repository.head() != self._plan.base:
            raise refusal("changed meanwhile")
        self._write({path: entry for path, entry in self._wanted.items() if entry != self._found[path]})

    def settle(self) -> None:
        """Follow what was really committed, which is less if a commit failed, and more if a hook added to one."""
        plan, repository = self._plan, self._plan.repository
        head, after = repository.head(), plan.after
        others = set(repository.differing(plan.base, head) if head else ()) - after.keys()
        before = plan.before | plan.blobs.take(repository.entries(plan.base, others))
        committed = plan.blobs.take(repository.entries(head, others.union(after)))
        staged = self._read([path for path, entry in committed.items() if entry != after.get(path)])
        entries: Entries = {}
        for path, entry in staged.items():
            # Whatever the user has staged meanwhile is left as it is.
            if entry == self._wanted.get(path, entry):
                found = self._found.get(path, entry)
                merged = plan.blobs.merge(found, before[path], committed[path])
                if merged is None and entry == after.get(path):
                    merged = committed[path]
                entries |= {path: merged} if merged is not None and merged != entry else {}
        announced = [path for path in self._announced if entries.get(path, "").endswith(_EMPTY_FILE)]
        self._write(entries | dict.fromkeys(announced, ""))
        self._mark(announced, "--literal-pathspecs", "add", "-N", "--pathspec-file-nul", "--pathspec-from-file=-")

    def _write(self, entries: Entries) -> None:
        if not entries:
            return
        stage(self._git, {bytes_of(path): entry for path, entry in self._plan.blobs.give(entries)[0].items()})
        letters = {path: self._letters.get(path, "H") for path, entry in entries.items() if entry}
        for flag, shown_by in (("--skip-worktree", "Ss"), ("--assume-unchanged", "hs")):
            self._mark([it for it in letters if letters[it] in shown_by], "update-index", flag, "-z", "--stdin")
        self._git("update-index", "-q", "--ignore-submodules", "--refresh", allow=[1])

    def _mark(self, paths: Collection[str], *command: str) -> None:
        if paths:
            self._git(*command, stdin=join_nul(map(bytes_of, paths)))
