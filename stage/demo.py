"""`make demo`: both workflows in the real Claude Code, against a scripted model."""

import shutil
import subprocess
import sys

from sadd import plugin
from stage import shop, story
from stage.host import CACHE, EDITS, Host
from stage.server import Server

ALLOWED = ("--allowedTools", f"Bash({shop.TEST})")


def announce(text: str) -> None:
    print(f"\n\033[1m{text}\033[0m\n" if sys.stdout.isatty() else f"\n{text}\n", flush=True)


def main() -> None:
    announce(
        f"The model in this demo is SCRIPTED: no account is used, and no request leaves this machine.\n"
        f"Claude Code {plugin.TESTED_HOST}, the plugin, git, the edits and the tests are real."
    )
    folder = CACHE / "demo"
    shutil.rmtree(folder, ignore_errors=True)
    project = shop.create(folder / "shop")
    pause = 0.8 if sys.stdout.isatty() else 0
    for workflow, task, cast in (
        ("do-in-steps", story.TASK, story.do_in_steps(pause)),
        ("pir2", story.NEXT_TASK, story.pir2(pause)),
    ):
        announce(f"/{workflow} {task}")
        server = Server(cast, project)
        command = [str(plugin.LAUNCHER), "run", workflow, task, *EDITS, *ALLOWED]
        env = Host(folder / "home", project, server.url).env
        code = subprocess.run(command, cwd=project, env=env, stdin=subprocess.DEVNULL, check=False).returncode
        server.close()
        announce(
            f"{server.launches} agents were launched, and the main conversation made {len(server.of('main'))} requests."
        )
        if code:
            sys.exit(code)
    print(f"The project, its diff and the receipts are in {project}")


if __name__ == "__main__":
    main()
