"""One permission decision for a run: its checks, and edits to its planned files.

The question is the driver's and no workflow's, since only a conversation has dialogs that it could save.
"""

import os
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sadd import plugin, project, templates
from sadd.drivers.pipe import Message, Pipe
from sadd.engine.gates import Gate
from sadd.engine.records import UNCLEAR, Grant
from sadd.engine.requests import Action, Ask, Check, Launch, has_tool
from sadd.errors import SaddError
from sadd.rules import grant as rules
from sadd.runs import receipt
from sadd.runs.session import Session, State
from sadd.text import inline

GATE = "grant"


@dataclass
class Grants:
    pipe: Pipe
    session: Session
    interactive: bool
    question: Ask | None = None
    # Esc at the question decides nothing, so it is not recorded, and a resume asks again.
    is_dismissed: bool = False

    def put_off_first_checks(self) -> None:
        """Configured checks would first run beside the planner, and raise a dialog before there is a plan to grant."""
        run, journal = self.session.read(), self.session.journal
        if not self.interactive or run.tree.moments or not self._would_ask(run.settings.checks or (), ()).commands:
            return
        with journal.transaction():
            # The workflow looks for this entry after its first snapshot, and every replay has to find the same.
            if not run.tree.moments:
                journal.append("checks put off", "", True)

    def ask_first(self, state: State, issued: Container[str]) -> Sequence[Action]:
        """The run's actions. While the question is open, it takes the place of those that it is about."""
        waiting = [
            it for it in state.actions if it.name not in issued and (isinstance(it, Check) or has_tool(it, "Edit"))
        ]
        if not waiting or not self.interactive or self.is_dismissed or self.session.ledger.grant:
            return state.actions
        if not self.question and state.job.has_plan:
            offer = self._would_ask(state.job.commands, state.job.planned_files)
            # A check runs at least twice, but one file may need only one dialog.
            if offer.commands or len(offer.files) > 1:
                self.question = Ask(name=GATE, ticket=GATE, gate=GATE, values={"offer": offer})
        return [self.question, *(it for it in state.actions if it not in waiting)] if self.question else state.actions

    def _would_ask(self, commands: Sequence[str], names: Sequence[str]) -> Grant:
        """Those for which the host would raise a dialog that the user's yes can stand for."""
        # A worktree's files get the verdicts of their twins in the user's own tree.
        root = self.session.read().home or self.session.root
        host = self.pipe.call("permissions", calls=[]) if commands or names else {}
        if host.get("mode") not in rules.MODES_THAT_ASK:
            return Grant()
        # Where edits are accepted anyway, the host asks only about those that it protects.
        edited = names if host["mode"] == rules.MANUAL else ()
        names = [name.removeprefix(f"{self.session.root}/").removeprefix("./") for name in edited]
        files = [
            name
            for name in dict.fromkeys(names)
            if rules.is_plain_file(root, name)
            and rules.looks_like_a_file(root, name)
            and not rules.may_be_given_settings(root / name, host["givenSettings"])
        ]
        commands = [command for command in dict.fromkeys(commands) if rules.is_plain_command(command)]
        runs = self._verdicts("Bash", [{"command": command} for command in commands])
        edits = self._verdicts("Write", [{"file_path": str(root / name), "content": ""} for name in files])
        return Grant(
            [command for command, verdict in zip(commands, runs, strict=False) if rules.is_only_the_mode(verdict)],
            [name for name, verdict in zip(files, edits, strict=False) if rules.is_plain_file_ask(verdict)],
        )

    def _verdicts(self, tool: str, inputs: Sequence[Mapping[str, str]]) -> Sequence[rules.Verdict]:
        answer = self.pipe.call("permissions", calls=[{"tool": tool, "input": it} for it in inputs])
        verdicts: Sequence[rules.Verdict] = answer.get("verdicts", ())
        return verdicts

    def takes_answer(self, action: Action | None, message: Message) -> bool:
        """Whether the message is about this question, and so is no result for the run."""
        if not self.question or action is not self.question:
            return False
        self._record(self.question, message)
        return True

    def _record(self, question: Ask, message: Message) -> None:
        if "answer" not in message:
            self.question, self.is_dismissed = None, True
            return
        run, offer = self.session.read(), question.values["offer"]
        try:
            answer = Gate(run, question).read(message["answer"])
        except SaddError as error:
            self.pipe.send("show", text=inline(error))
            return
        if answer.text and answer.choice == "allow":
            # "Yes, but not that file" is no yes to the whole list.
            self.pipe.send("show", text=templates.render("notices/grant-in-part.md"))
            return
        if answer.choice == UNCLEAR:
            self.question = replace(question, unclear=answer.text)
            return
        with self.session.journal.transaction():
            self.session.journal.append("answer", "", answer)
            self.session.journal.append("grant", "", offer if answer.choice == "allow" else Grant())
            receipt.write_decisions(run)
        self.question = None

    def covers_command(self, command: str) -> bool:
        grant = self.session.ledger.grant
        return bool(self.interactive and grant and command in grant.commands)

    def decide(self, call: Message, order: Action | None) -> Message:
        """What to answer in place of a dialog about one of the run's calls. Nothing leaves it to the user."""
        if (
            not self.interactive
            or not order
            or not self.session.ledger.active
            or not rules.is_only_the_mode(call["verdict"])
        ):
            return {}
        tool, given, is_plain = call["tool"], call["input"], rules.is_plain_file_ask(call["verdict"])
        if tool in ("Read", "Grep", "Glob"):
            return self._decide_read(given.get("file_path") or given.get("path") or "") if is_plain else {}
        if tool == "Bash":
            is_granted = self.covers_command(given["command"]) and not given.get("dangerouslyDisableSandbox")
            is_granted &= call["mode"] in rules.MODES_THAT_ASK
        else:
            is_granted = is_plain and call["mode"] == rules.MANUAL and self._covers_file(given["file_path"], order)
        return {"behavior": "allow"} if is_granted else {}

    def _covers_file(self, given: str, order: Action) -> bool:
        root, grant = self.session.root, self.session.ledger.grant
        if not grant or not isinstance(order, Launch):
            return False
        return any(order.cwd / given == root / name and rules.is_plain_file(root, name) for name in grant.files)

    def _decide_read(self, given: str) -> Message:
        if not os.path.isabs(given):
            return {}
        if _is_missing(given):
            return {"behavior": "deny", "message": templates.render("briefs/parts/no-such-file.md", path=given).strip()}
        root = self.session.root
        own = (self.session.folder, project.handoff_path(root), plugin.ROOT / "references")
        return {"behavior": "allow"} if any(map(Path(os.path.realpath(given)).is_relative_to, own)) else {}


def _is_missing(path: str) -> bool:
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError)
    return False
