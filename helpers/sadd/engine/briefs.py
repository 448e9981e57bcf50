"""The prompt for one launch."""

from sadd import plugin, templates
from sadd.engine.evidence import Evidence, ReadRules
from sadd.engine.requests import Converse, Launch
from sadd.engine.run import Run
from sadd.replies.describe import describe
from sadd.replies.shapes import YamlReply


def brief(run: Run, launch: Launch, rules: ReadRules | None) -> str:
    role = launch.role
    offered = run.ledger.offered(launch.name)
    return templates.render(
        f"briefs/{role.brief}.md",
        run=run,
        role=role,
        plugin_root=plugin.ROOT,
        evidence=Evidence(run, rules),
        format=describe(role.reply),
        is_yaml=issubclass(role.reply, YamlReply),
        # Someone else's agent has not got our agent file, so the brief carries it.
        borrowed=launch.offer.agent != f"sadd:{role.agent.name}",
        interrupted=offered is not None and offered.number < run.ledger.last_resume,
        rejected=launch.rejected,
        **launch.values,
    )


def repair(launch: Launch) -> str:
    """A short message for the agent that wrote the rejected reply, if it can still be reached."""
    return templates.render("briefs/parts/repair.md", rejected=launch.rejected, is_fresh=False)


def conversation(run: Run, request: Converse) -> str:
    return templates.render(f"briefs/{request.brief}.md", run=run, **request.values)
