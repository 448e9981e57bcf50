"""Drives the engine in this process, with a scripted cast, real files, real git and real checks."""

import json
import os
import subprocess
import time
from pathlib import Path

from sadd import plugin
from sadd.engine.records import Reply, Usage
from sadd.rules.standing import CheckResult
from sadd.runs import lifecycle, view
from stage import shop
from stage.cast import Cast

FIXTURES = Path(__file__).parent / "fixtures"


class Play:
    """Goes as far as it can, and stops at a question that has no answer yet."""

    def __init__(self, session, cast, cost=None, checks=None):
        self.session, self.cast, self.cost, self.root = session, cast, cost, session.root
        self.check_results = list(checks or ())
        self.launched, self.asked, self.commands = [], [], []
        self.state = session.advance()

    def go(self, until=None):
        while action := next((it for it in self.actions if it["kind"] in ("agent", "check")), None):
            if until and any(it["ticket"].startswith(until) for it in self.actions):
                break
            self.submit(action["ticket"], self.perform(action))
        return self

    def perform(self, action):
        if action["kind"] == "check":
            self.commands.append(action["command"])
            return self.check_results.pop(0) if self.check_results else run_check(action["command"], action["cwd"])
        self.launched.append(action)
        act = self.cast.play(action["role"], action["prompt"])
        shop.write(self.root, act.writes)
        for command in act.shell:
            shop.shell(self.root, command)
        failure = {0: "", 429: "limit", 403: "denied"}.get(act.error, "error")
        return Reply(act.text, failure=failure, usage=Usage(100, self.cost))

    def submit(self, ticket, result):
        self.state = self.session.submit(ticket, lambda _: result)
        return self

    def answer(self, *answers):
        for said in answers:
            self.asked.append(self.question)
            self.submit(self.question["ticket"], said).go()
        return self

    def resume(self, *args, **options):
        self.state = lifecycle.resume(self.session, *args, **options)
        return self

    @property
    def actions(self):
        return view.view(self.state)["actions"]

    @property
    def question(self):
        return next(it for it in self.actions if it["kind"] in ("ask", "converse"))

    @property
    def gate(self):
        return self.question["gate"]

    @property
    def status(self):
        return self.state.status

    @property
    def summary(self):
        return self.state.summary

    @property
    def notices(self):
        return "\n".join(view.notices(self.state.run, 0))

    @property
    def roles(self):
        return [action["role"] for action in self.launched]

    def models(self, role):
        return [action["model"] for action in self.launched if action["role"] == role]

    def file(self, name):
        return (self.session.folder / name).read_text()


def run_check(command, root):
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(command, shell=True, cwd=root, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    return CheckResult("failed" if done.returncode else "passed", done.returncode, done.stdout.decode())


def play(script=None, typed="Add a discount code", workflow="do-in-steps", until=None, agents=(), **options):
    session = lifecycle.start(workflow, typed)
    lifecycle.offer_specialists(session, agents)
    return Play(session, script if isinstance(script, Cast) else Cast(script), **options).go(until)


def pir2(script=None, typed="Add a discount code", **options):
    return play(script, typed, "pir2", **options)


def sadd(*args, typed="", cwd=None, env=None):
    """The real command, through the launcher."""
    data = typed if isinstance(typed, bytes) else typed.encode()
    done = subprocess.run([plugin.LAUNCHER, *map(str, args)], input=data, cwd=cwd, env=env, capture_output=True)
    done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
    assert "Traceback" not in done.stderr, done.stderr
    return done


def sadd_json(*args, **options):
    return json.loads(sadd(*args, "--json", **options).stdout)


def tree(root):
    """Every file's bytes and mode, by a naive walk."""
    found = {}
    for folder, folders, names in os.walk(root):
        links = [name for name in folders if os.path.islink(os.path.join(folder, name))]
        folders[:] = [name for name in folders if name not in (".git", ".ai-pir-runs", "__pycache__")]
        for path in (Path(folder, name) for name in names + links if name != ".git"):
            content = os.readlink(path) if path.is_symlink() else (path.read_bytes(), path.stat().st_mode & 0o777)
            found[str(path.relative_to(root))] = content
    return found


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def is_running(marker):
    """Whether any process has `marker` in its command line."""
    return marker in subprocess.run(["ps", "-A", "-o", "args"], capture_output=True, text=True).stdout


def git_files(root):
    """The repository's own files, without sadd's private folder."""
    return {name: content for name, content in tree(root / ".git").items() if not name.startswith("sadd/")}
