"""A scratch object store, in which files from the snapshots and from the repository meet to be merged.

Snapshots hold a file's raw bytes. A repository holds them after its filters and line-end rules, and may name them by
another hash. So both are brought here in the repository's form, and nothing is written there until a commit is made.
"""

import io
from collections.abc import Collection, Iterable
from pathlib import Path

from sadd.commits.repository import Entries, Repository
from sadd.errors import SaddError
from sadd.files import bytes_of, name_of, on_disk
from sadd.git import Git, join_nul, split_nul
from sadd.messages import _
from sadd.snapshots.objects import FINGERPRINT, Objects

# A path, and an entry of the file there.
Version = tuple[str, str]
_FILTERS = ("filter", "ident", "working-tree-encoding")


class Blobs:
    def __init__(self, repository: Repository, snapshots: Objects, scratch: Path) -> None:
        self._repository, self._snapshots = repository, snapshots
        self._objects = Objects(repository.root, scratch, "commit")
        self._objects.create()
        (scratch / "objects" / "info").mkdir()
        (scratch / "objects" / "info" / "alternates").write_bytes(bytes(snapshots.folder / "objects") + b"\n")
        (scratch / "filtered").mkdir()
        # The repository's settings and attributes, with a place of its own for whatever git writes.
        self._filtering = Git(repository.root, {"GIT_OBJECT_DIRECTORY": str(scratch / "filtered")})
        self.merge = self._objects.merge
        # Each object's id in the other store.
        self._taken: dict[str, str] = {}
        self._given: dict[str, str] = {}

    def take(self, entries: Entries) -> Entries:
        """The repository's entries, as they are called here."""
        copied = _copy(self._repository.git, self._objects.git, _ids(entries.values()) - self._taken.keys())
        self._taken |= copied
        self._given |= {here: there for there, here in copied.items()}
        return _renamed(entries, self._taken)

    def give(self, *groups: Entries) -> list[Entries]:
        """Write these to the repository, and return them as they are called there."""
        wanted = _ids(entry for entries in groups for entry in entries.values()) - self._given.keys()
        copied = _copy(self._objects.git, self._repository.git, wanted)
        self._given |= copied
        self._taken |= {there: here for here, there in copied.items()}
        return [_renamed(entries, self._given) for entries in groups]

    def as_added(self, versions: Collection[Version], now: Entries) -> dict[Version, str | None]:
        """What `git add` would make of each version from a snapshot. `now` is what the working tree holds.

        A file that was too large to keep is read from there, so an earlier version of one gives None.
        """
        found: dict[Version, str | None] = {version: version[1] for version in versions}
        plain = [version for version in found if version[1].startswith("100")]
        attributes = self._attributes({path for path, _ in plain})
        contents = self._snapshots.contents([entry for _, entry in plain])
        left_alone = self._keeping_crlf({path for (path, _), it in zip(plain, contents, strict=True) if b"\r\n" in it})
        converted = {}
        for (path, entry), content in zip(plain, contents, strict=True):
            has_filter = any(attributes[path][name] not in ("unspecified", "unset") for name in _FILTERS)
            command = ("hash-object", "-w", b"--path=" + bytes_of(path))
            if content.startswith(FINGERPRINT):
                found[path, entry] = None
                if entry == now[path]:
                    file = bytes(on_disk(self._repository.root, path))
                    converted[path, entry] = self._filtering(*command, file).decode().strip()
            elif has_filter or (b"\r\n" in content and path not in left_alone):
                converted[path, entry] = self._filtering(*command, "--stdin", stdin=content).decode().strip()
        here = _copy(self._filtering, self._objects.git, set(converted.values()))
        return found | {version: version[1][:7] + here[blob] for version, blob in converted.items()}

    def _attributes(self, paths: Collection[str]) -> dict[str, dict[str, str]]:
        names = join_nul(map(bytes_of, paths))
        fields = list(
            map(name_of, split_nul(self._repository.git("check-attr", "-z", "--stdin", *_FILTERS, stdin=names)))
        )
        found: dict[str, dict[str, str]] = {}
        for path, name, value in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
            found.setdefault(path, {})[name] = value
        return found

    def _keeping_crlf(self, paths: Collection[str]) -> set[str]:
        """`git add` converts no file that was committed with CRLF, unless told to. `hash-object` does not know that."""
        found, names = set(), sorted(map(bytes_of, paths))
        for first in range(0, len(names), 200):
            listed = self._repository.git("--literal-pathspecs", "ls-files", "-z", "--eol", "--", *names[first:][:200])
            for info, name in (record.split(b"\t", 1) for record in split_nul(listed)):
                staged, _working, rule = info.split()[:3]
                if staged in (b"i/crlf", b"i/mixed") and rule != b"attr/text":
                    found.add(name_of(name))
        return found


def _copy(source: Git, target: Git, ids: Collection[str]) -> dict[str, str]:
    """Each object's id in `target`."""
    if not ids:
        return {}
    stream = io.BytesIO(source("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in ids).encode()))
    commands = []
    for blob in ids:
        if not (size := stream.readline().split()[-1]).isdigit():
            raise SaddError(_("The object {blob} is missing from {folder}.").format(blob=blob, folder=source.folder))
        commands.append(b"blob\nmark :1\ndata %b\n%bget-mark :1\n" % (size, stream.read(int(size) + 1)))
    # It applies no filter, and writes one pack where there would be many loose objects.
    written = target("fast-import", "--quiet", "--depth=0", stdin=b"".join(commands)).decode().split()
    return dict(zip(ids, written, strict=True))


def _ids(entries: Iterable[str]) -> set[str]:
    """A submodule's entry names a commit, which neither store has."""
    return {entry[7:] for entry in entries if entry and not entry.startswith("160")}


def _renamed(entries: Entries, ids: dict[str, str]) -> Entries:
    return {path: entry[:7] + ids.get(entry[7:], entry[7:]) for path, entry in entries.items()}
