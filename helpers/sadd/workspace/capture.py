"""Reading the files that a survey suspects: into the store, or only far enough to tell what has changed."""

import hashlib
import os
import stat

import msgspec

from sadd.workspace import files
from sadd.workspace.changes import Change
from sadd.workspace.git import join_nul
from sadd.workspace.names import name_of
from sadd.workspace.objects import Objects, file_mode, stage
from sadd.workspace.survey import Survey, first_survey, remembered

_PACK = 5000
# Once it is split, the index is no longer written whole for each change.
_READ = ("-c", "core.splitIndex=true", "update-index", "--add", "--remove", "--replace", "-z", "--stdin")


def capture(objects: Objects, *, restorable: bool = False) -> Survey:
    """Store the tree as it is now. The caller holds the store's lock."""
    known = remembered(objects)
    survey = Survey(objects, known) if known else first_survey(objects)
    memo, unread = survey.memo, list(survey.unread)
    if restorable and not memo.has_modes:
        survey.learn_modes()
    if survey.entries or unread or not memo.tree:
        objects.memo.unlink(missing_ok=True)  # If the update is cut short, the next capture starts afresh.
        stage(objects.writer, survey.entries)
        # With this threshold git streams files into a pack, in a time that grows with the square of their number.
        packed = ("-c", "core.bigFileThreshold=1") if len(unread) > 200 else ()
        for first in range(0, len(unread), _PACK):
            batch = join_nul(unread[first : first + _PACK])
            objects.writer(*packed, *_READ, stdin=batch)
        survey.doubt_what_moved()
        memo.tree = objects.writer.line("write-tree", "--missing-ok")
    if memo != remembered(objects):
        files.write(objects.memo, msgspec.msgpack.encode(memo))
    return survey


def glance(objects: Objects, since: str) -> tuple[list[Change], Survey]:
    """How the working tree differs from the tree `since`. What has changed is hashed, and not stored."""
    known = remembered(objects)
    if not (known and known.tree):
        survey = capture(objects)
        return objects.compare(since, survey.memo.tree), survey
    survey = Survey(objects, known)
    now = survey.entries | {name: _hashed(survey.top + name, info) for name, info in survey.unread.items()}
    unknown = [name_of(name) for name in now if name not in survey.indexed]
    stored = objects.entries(known.tree, unknown)
    changes = {change.path: change for change in objects.compare(since, known.tree)}
    for name, entry in now.items():
        path = name_of(name)
        old = changes[path].old if path in changes else survey.indexed.get(name, stored.get(path, ""))
        changes[path] = Change(path, old, entry)
    return [change for _, change in sorted(changes.items()) if change.old != change.new], survey


def _hashed(path: bytes, info: os.stat_result) -> str:
    """The entry that git would give the file."""
    try:
        if stat.S_ISLNK(info.st_mode):
            content = os.readlink(path)
        else:
            with open(path, "rb", buffering=0) as file:
                content = file.read()
    except FileNotFoundError:
        return ""  # Deleted since the survey.
    blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
    return f"{file_mode(info)} {blob.hexdigest()}"
