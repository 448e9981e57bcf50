"""Who left each change that was in the tree before the run, so that no step is blamed for it."""

from sadd.engine.run import Run
from sadd.engine.shelf import earlier_runs
from sadd.text import line
from sadd.workflows.steps.state import REPORTS, Source
from sadd.workspace.listing import uncommitted


def already_changed(run: Run) -> list[Source]:
    """Uncommitted changes, each put down to the earlier run that left it as it is now, or else to the user."""
    dirty = {path: kind for path, kind in uncommitted(run.root) if not path.startswith(f"{REPORTS}/")}
    sources: list[Source] = []
    for task, changes in earlier_runs(run.root, run.id) if dirty else ():
        left = {change.path: change.new for change in changes if change.path in dirty}
        now = run.store.objects.entries(run.now.tree, list(left))
        if paths := [(path, dirty.pop(path)) for path, entry in left.items() if now.get(path, "") == entry]:
            sources.insert(0, Source("An earlier task", line(task, 200), paths))
    if dirty:
        sources.append(Source("The user's or other agents' edits", "Uncommitted when the run began.", [*dirty.items()]))
    return sources
