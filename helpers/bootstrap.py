"""Usage: bootstrap.py ENVIRONMENT LOCK_FILE. Builds a private environment on first use. Standard library only."""

import fcntl
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path


def attempts(draft: Path, pins: Path) -> list[list[list[str]]]:
    """Both installers insist on the hashes of a lock file that has them."""
    python, pinned = str(draft / "bin" / "python"), ["--quiet", "-r", str(pins)]
    with_pip = [
        [sys.executable, "-I", "-m", "venv", "--clear", str(draft)],
        [python, "-I", "-m", "pip", "install", "--disable-pip-version-check", "--retries=1", "--timeout=20", *pinned],
    ]
    uv = shutil.which("uv")
    if not uv:
        return [with_pip]
    with_uv = [
        [uv, "venv", "--quiet", "--python", sys.executable, str(draft)],
        [uv, "pip", "install", "--compile-bytecode", "--python", python, *pinned],
    ]
    return [with_uv, with_pip]


def failure_of(commands: list[list[str]], folder: Path) -> str:
    for command in commands:
        # Not in the user's project, whose own files could redirect the installer.
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
        )
        if done.returncode:
            said = (done.stderr or done.stdout).strip().splitlines()
            return said[-1].strip() if said else f"{command[0]} exited {done.returncode}"
    return ""


def build(link: Path, pins: Path) -> str:
    """Return why it failed, if it did. `link` appears only once the environment behind it is whole."""
    link.parent.mkdir(parents=True, exist_ok=True)
    with link.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (link / "bin" / "python").exists():
            return ""
        sys.stderr.write("sadd: setting up for first use\n")
        for abandoned in link.parent.glob(f"{link.name}-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix=f"{link.name}-", dir=link.parent))
        for commands in attempts(draft, pins):
            if not (failure := failure_of(commands, link.parent)):
                link.unlink(missing_ok=True)
                link.symlink_to(draft.name)
                return ""
        shutil.rmtree(draft, ignore_errors=True)
        return failure


def main() -> None:
    link, pins = (Path(argument).absolute() for argument in sys.argv[1:])
    try:
        failure = build(link, pins)
    except OSError as error:
        failure = str(error)
    if failure:
        sys.stderr.write(
            f"sadd: could not install its Python packages ({failure}). First use needs the network, and uv or "
            "Python's venv module. Try again when they work, or set SADD_PYTHON to an interpreter that has the "
            f"packages in {pins}.\n"
        )
        sys.exit(2)


if __name__ == "__main__":
    main()
