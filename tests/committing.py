"""Runs whose steps make given edits, and what the repository holds afterwards."""

from pathlib import Path

from playing import play
from stage import replies, shop
from stage.cast import Act

LINES = "".join(f"line {number}\n" for number in range(40))


def git(command):
    return shop.shell(Path.cwd(), f"git {command}")


def sh(script):
    return shop.shell(Path.cwd(), script)


def commit_files(files, subject="Add files"):
    shop.write(Path.cwd(), files)
    sh(f"git add -A; git commit -qm '{subject}'")


def edit(number, text, path="long.py"):
    return f"sed -i 's/^line {number}\\b/{text}/' {path}"


def step(paths, script, **options):
    return Act(replies.handoff(paths.split(), **options), shell=[script])


def steps(*acts, typed="Add a discount code", script=(), **options):
    """A run with one step for each act."""
    lines = {f"implementer:{number}": act for number, act in enumerate(acts, 1)}
    return play({"step-planner": replies.plan(len(acts)), **lines, **dict(script)}, typed, **options)


def changed_lines(command):
    lines = git(f"{command} -U0").splitlines()
    return [line for line in lines if line[:1] in ("+", "-") and line[:3] not in ("+++", "---")]


def log(count=50):
    """The latest commits, oldest first, each as its subject and its files."""
    records = git(f"log -n {count} --reverse --no-renames --name-only --format=%x00%s").split("\0")[1:]
    return [(subject, files.split()) for subject, _, files in (record.partition("\n") for record in records)]


def status():
    """Without sadd's reports."""
    return git("status --short -uall -- . ':!.specs' ':!docs'").splitlines()


def hook(name, script, folder=".git/hooks"):
    shop.write(Path.cwd(), {f"{folder}/{name}": f"#!/bin/sh\n{script}\n"})
    Path(folder, name).chmod(0o755)
