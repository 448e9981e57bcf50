"""Everything that knows how an earlier release stored its runs."""

from pathlib import Path

from sadd import project


def open_project(start: Path | None = None) -> Path:
    """The project's root. Any runs that format 1 kept in the working tree are first moved out of it."""
    root = project.find_root(start or Path.cwd())
    runs = root / project.RUNS
    if not runs.is_symlink() and ((runs / "store").is_dir() or any(runs.glob("*/journal.jsonl"))):
        from sadd.migrations.moving import move_out

        move_out(root)
    return root
