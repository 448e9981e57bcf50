"""Launching agents so that little of their input is uncached: one that goes on, and several that start alike."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sadd import templates
from sadd.drivers.pipe import Message
from sadd.engine import briefs
from sadd.engine.records import Offer, Reply
from sadd.engine.requests import Launch
from sadd.engine.run import Run

# Briefs that are the same up to this heading can share a prefix.
_OWN_PART = "\n## REVIEWER_ROLE: "
# All see the first one's own part, and get their own as a note from the plugin. So each is no more than a remit.
_LONGEST_REMIT = 1500


@dataclass
class Authors:
    """For each ticket, the id of the agent that last answered it, and what that was launched as."""

    known: dict[str, tuple[str, Offer]] = field(default_factory=dict)

    def message_for(self, run: Run, launch: Launch, rules: briefs.ReadRules) -> Message:
        """What to tell which earlier agent, in place of launching a new one. Empty if there is none to tell."""
        earlier = self.known.pop(launch.continues, None)
        if earlier and (earlier[1].agent, earlier[1].model) == (launch.offer.agent, launch.offer.model):
            self.known[launch.ticket] = earlier
        if launch.ticket not in self.known or not (launch.continues or launch.rejected):
            return {}
        text = briefs.repair(launch) if launch.rejected else briefs.brief(run, launch, rules, is_continued=True)
        return {"agentId": self.known[launch.ticket][0], "message": text}

    def remember(self, launch: Launch, reply: Reply) -> None:
        self.known.pop(launch.ticket, None)
        if not reply.failure:
            self.known[launch.ticket] = reply.agent, launch.offer


@dataclass
class Openings:
    """The host marks only the end of a request for the cache. So a later reviewer starts from the whole brief of the
    first, once that is cached, and is then given its own role in a message. The diff stays out of the system prompt."""

    # For a model and the common part, the name and the brief of the first launch.
    firsts: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)
    # A second try for one of these tickets stands alone, in case sharing is what failed.
    followers: set[str] = field(default_factory=set)

    def share(self, run: Run, launch: Launch, brief: str, under_way: Collection[str]) -> Message:
        common, heading, own = brief.rpartition(_OWN_PART)
        is_remit = heading and len(own) <= _LONGEST_REMIT and "\n## " not in own and not launch.rejected
        if not is_remit or launch.offer.agent != "sadd:reviewer" or launch.ticket in self.followers:
            return {}
        self.firsts = {key: first for key, first in self.firsts.items() if first[0] in under_way}
        first, opening = self.firsts.setdefault((launch.offer.model, common), (launch.name, brief))
        if first == launch.name:
            return {}
        self.followers.add(launch.ticket)
        addition = templates.render("briefs/parts/own-role.md", part=heading + own)
        call = {"name": "Glob", "input": {"pattern": "role", "path": str(run.folder)}}
        return {"follows": first, "prompt": opening + addition, "addition": addition, "firstCall": call}


def needless_reminders(*, git_allowed: bool) -> list[str]:
    """JavaScript patterns for what the host tells every agent, past the cache, and a role has no use for.

    The brief has a fresher word on the tree than git's status. A reminder that holds anything else too is left whole.
    """
    about_git = [r"^Attribution for git commits", r"^.*\n# gitStatus\n(?![^]*\n# )"]
    return [r"^You are powered by the model .*$", *about_git * (not git_allowed)]
