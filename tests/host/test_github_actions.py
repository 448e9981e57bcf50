"""The workflows in docs/pull-requests.md, as they are written, against a local remote and the real Claude Code.

GitHub's own actions, `gh` and the two installers are stood in for. Everything else is what a runner would run.
"""

import json
import re
import shutil
import subprocess

import pytest
import yaml

from sadd import plugin
from stage import replies, shop
from stage.cast import Act
from stage.host import claude

PAGE = (plugin.ROOT / "docs/pull-requests.md").read_text()
ONE_TASK, MANY_TASKS = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))
TWO = {"step-planner": replies.plan(2)}
PROJECT = {
    ".gitignore": "node_modules/\n",
    "cents/package.json": json.dumps({"name": "cents", "version": "1.0.0"}),
    "cents/index.js": "",
    "package.json": json.dumps({"dependencies": {"cents": "file:cents"}, "scripts": {"test": "node -r cents -e 0"}}),
    "tasks/a.md": "Add discounts",
    "tasks/b.md": "Add refunds",
}

pytestmark = pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")


class Actions:
    """Each job starts on an empty machine."""

    def __init__(self, folder, remote, env):
        self.folder, self.remote, self.env, self.id = folder, remote, env, 0

    def run(self, workflow, **inputs):
        """Return the exit code of the step that failed, or 0."""
        self.id += 1
        self.machine = self.folder / str(self.id)
        for name in ("work", "temp", "bin", "home"):
            (self.machine / name).mkdir(parents=True)
        self._stand_in()
        self.context = {f"inputs.{name}": inputs.get(name, "") for name in ("task", "waiting", "answer")}
        self.context |= {"runner.temp": f"{self.machine}/temp", "vars.SADD_SOURCE": str(plugin.ROOT)}
        self.context |= {"github.token": "token", "secrets.ANTHROPIC_API_KEY": "dummy"}
        (job,) = workflow["jobs"].values()
        for step in job["steps"]:
            if "if" in step:
                name, sign, value = re.fullmatch(r"(\S+) ([=!])= '(.*)'", step["if"]).groups()
                if (self.context[name] == value) != (sign == "="):
                    continue
            if code := self._shell(step) if "run" in step else self._use(step):
                return code
        return 0

    def _filled(self, values):
        return {
            key: re.sub(r"\${{ (\S+) }}", lambda it: self.context[it[1]], str(text)) for key, text in values.items()
        }

    def _stand_in(self):
        tools, pinned = self.machine / "bin", f"install -g @anthropic-ai/claude-code@{plugin.TESTED_HOST}"
        scripts = {
            "npm": f'[ "$*" = "{pinned}" ] && exec ln -s {claude()} {tools}; exec {shutil.which("npm")} "$@"',
            "pipx": f"""printf '#!/bin/sh\\nexec %s/helpers/launch "$@"' "$2" > {tools}/sadd; chmod +x {tools}/sadd""",
            "gh": f'[ -n "$GH_TOKEN" ] && printf "%s\\n" "$@" >> {self.machine}/gh && cat >> {self.machine}/body',
        }
        for name, script in scripts.items():
            (tools / name).write_text(f"#!/bin/sh\n{script}\n")
            (tools / name).chmod(0o755)
        for name in ("node", "jq", "git"):
            (tools / name).symlink_to(shutil.which(name))

    def _use(self, step):
        action, given = step["uses"].partition("@")[0], self._filled(step.get("with", {}))
        if action == "actions/checkout":
            shop.shell(self.machine, f"git clone -q --depth {given.get('fetch-depth', 1)} file://{self.remote} work")
        elif action == "actions/upload-artifact":
            (self.machine / given["name"]).mkdir()
            shutil.copy(given["path"], self.machine / given["name"])
        else:
            assert action == "actions/download-artifact"
            shutil.copytree(self.folder / given["run-id"] / given["name"], given["path"], dirs_exist_ok=True)

    def _shell(self, step):
        machine, output = self.machine, self.machine / "output"
        output.write_text("")
        env = {name: value for name, value in self.env.items() if name != "ANTHROPIC_API_KEY"}
        env |= {"HOME": f"{machine}/home", "PATH": f"{machine}/bin:/usr/bin:/bin", "RUNNER_TEMP": f"{machine}/temp"}
        env |= {"GITHUB_RUN_ID": str(self.id), "GITHUB_REF_NAME": "main", "GITHUB_OUTPUT": str(output)}
        env |= {"GITHUB_STEP_SUMMARY": f"{machine}/summary", "SADD_CLAUDE": f"{machine}/bin/claude"}
        env |= {"npm_config_offline": "true", "npm_config_update_notifier": "false", "npm_config_audit": "false"}
        # Every job has the same working folder, which is where the scripted agents write.
        here = self.folder / "work"
        (machine / "work").rename(here)
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=here, env=env | self._filled(step.get("env", {})), stdin=subprocess.DEVNULL)
        here.rename(machine / "work")
        pairs = (line.split("=") for line in output.read_text().splitlines())
        self.context |= {f"steps.{step['id']}.outputs.{name}": value for name, value in pairs}
        return done.returncode

    def read(self, name):
        return (self.machine / name).read_text()

    def git(self, command):
        return shop.shell(self.remote, f"git {command}")


@pytest.fixture
def actions(stage, tmp_path):
    shop.write(tmp_path / "origin", PROJECT)
    shop.shell(tmp_path / "origin", "npm install --silent --offline --no-audit --package-lock-only")
    shop.shell(
        shop.create(tmp_path / "origin", {}), "git commit -q --amend -m 'chore: start'; git clone -q --bare . ../o.git"
    )

    def build(script):
        host, _ = stage(script, project=tmp_path / "runners/work")
        return Actions(tmp_path / "runners", tmp_path / "o.git", host.env)

    return build


def test_a_passed_run_becomes_a_branch_and_a_pull_request(actions):
    github = actions(TWO)
    assert github.run(ONE_TASK, task="Add $(touch ran) codes") == 0
    assert github.git("log --format='%an %s' --name-only main..sadd/1").split("\n\n") == [
        "github-actions[bot] feat: part 2",
        "step2.py\ngithub-actions[bot] feat: part 1",
        "step1.py\n",
    ]
    assert github.read("gh").endswith("--title\nfeat: add $(touch ran) codes\n--base\nmain\n--head\nsadd/1\n")
    assert "- `npm test`: passed" in github.read("body") and not (github.machine / "work/ran").exists()


def test_a_waiting_run_goes_on_in_a_later_job(actions):
    github = actions({**TWO, "judge:2": [replies.failing()] * 4})
    assert github.run(ONE_TASK, task="Add codes") == 0 and "sadd/" not in github.git("branch")
    assert "waits for your answer" in github.read("summary") and "-f waiting=1" in github.read("summary")
    assert github.run(ONE_TASK, waiting="1", answer="Provide guidance: whole cents") == 0
    assert github.git("log --format=%s main..sadd/1") == "feat: part 2\nfeat: part 1\n"
    assert "whole cents" in github.read("body") and "Changed since" not in github.read("body")


def test_a_run_that_is_not_committed_fails_the_job_and_pushes_nothing(actions):
    github = actions({**TWO, "implementer:2": Act(replies.handoff(["a.js"]), {"a.js": ""}, ["touch unclaimed.js"])})
    assert github.run(ONE_TASK, task="Add codes") == 4 and "sadd/" not in github.git("branch")
    assert "`unclaimed.js`, which stay out" in github.read("summary")


def test_each_of_many_tasks_starts_the_workflow(actions):
    github = actions({})
    assert github.run(MANY_TASKS) == 0
    assert re.findall(r"sadd.yml\n--ref\nmain\n-F\ntask=@(\S+)", github.read("gh")) == ["tasks/a.md", "tasks/b.md"]
