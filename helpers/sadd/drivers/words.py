"""What the mod has to say at moments when it cannot ask the engine."""

from sadd.drivers.pipe import Pipe
from sadd.messages import _


def send_words(pipe: Pipe) -> None:
    """Call it before the first agent or check."""
    words = {
        "engineStopped": _("The engine stopped. Any run is safe, and `/sadd:resume` continues it."),
        "noAgent": _("No agent started."),
        "isolated": _("A hook set isolation to {isolation}, but sadd's agents work in your own tree."),
        "redirected": _("A hook sent this repair to another agent."),
        "teammate": _("A hook made this agent a teammate, whose report sadd would not get."),
        "launchFailed": _("sadd's launch failed."),
        "checkFailed": _("sadd's check failed to start."),
    }
    pipe.send("words", words=words)
