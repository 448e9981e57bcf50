"""Keeping a run and the conversation around it in step: notes, what the model is told, and Esc."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sadd import templates
from sadd.drivers.pipe import Message, Pipe
from sadd.engine.requests import Action, Converse, Launch
from sadd.runs.session import State

# After Esc the host starts nothing until the user sends something, and says so only in these words.
_AFTER_ESC = "nobody has sent input since"
_TELL = {
    "description": (
        "Pass on what the user has just said about the sadd run that is under way: a correction, a constraint or a "
        "change of mind. Its agents take it as part of the task. It cannot answer a question that sadd has asked."
    ),
    "inputSchema": {
        "type": "object",
        "properties": {"text": {"type": "string", "description": "The user's own words, made to stand alone."}},
        "required": ["text"],
    },
}


@dataclass
class Steering:
    pipe: Pipe
    interactive: bool
    # How many notes the agents at work have been given.
    delivered: int
    # What the conversation's model is told beside each prompt.
    context: str = ""
    # The names of the actions that wait for the user's next message.
    held: set[str] = field(default_factory=set)

    def sync(self, state: State, issued: Mapping[str, Action]) -> None:
        """Call it before anything new is issued, since a new brief holds every note already."""
        self.held.intersection_update(issued)
        self._deliver_notes(state, {name: action for name, action in issued.items() if name not in self.held})
        if self.interactive and (context := _context(state)) != self.context:
            self.context = context
            self.pipe.send("context", text=context, tool=_TELL)

    def _deliver_notes(self, state: State, at_work: Mapping[str, Action]) -> None:
        notes = state.run.ledger.notes
        new, self.delivered = notes[self.delivered :], len(notes)
        if not new:
            return
        text = templates.render("briefs/parts/new-notes.md", notes=new)
        agents = {name: action.offer.label for name, action in at_work.items() if isinstance(action, Launch)}
        is_conversing = any(isinstance(action, Converse) for action in at_work.values())
        self.pipe.send("tell", ids=list(agents), text=text, toConversation=is_conversing)
        if agents:
            self.pipe.send("show", text=templates.render("notices/passed-on.md", labels=agents.values()))

    def holds(self, result: Message) -> bool:
        """Whether Esc kept this action from starting. It then stays with the mod until the user sends something."""
        if _AFTER_ESC not in result.get("deny", ""):
            return False
        if not self.held:
            self.pipe.send("show", text=templates.render("notices/after-esc.md"))
        self.held.add(result["id"])
        self.pipe.send("wait", id=result["id"])
        return True

    def releases(self, result: Message) -> bool:
        """Whether this says that the user has sent something, so that a held action can be issued again."""
        self.held.discard(result["id"])
        return "hasInput" in result

    @property
    def board(self) -> dict[str, object]:
        """What the live list says in place of its usual facts."""
        return {"facts": templates.render("notices/paused.md").strip()} if self.held else {}


def _context(state: State) -> str:
    """Nothing while the conversation itself has been given work to do."""
    if not state.active or any(isinstance(action, Converse) for action in state.actions):
        return ""
    return about_live_run(state, can_pass_on=True)


def about_live_run(state: State, *, can_pass_on: bool) -> str:
    paths = list(dict.fromkeys([*state.job.planned_files, *state.run.so_far.paths]))
    return templates.render("notices/live.md", state=state, run=state.run, paths=paths, can_pass_on=can_pass_on)


def recap(state: State) -> str:
    """What the conversation is left with: the key decisions that fit, and the paths to the rest."""
    return templates.render("notices/recap.md", state=state, run=state.run, job=state.job)
