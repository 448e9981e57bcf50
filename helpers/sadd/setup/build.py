"""`make build`: render the plugin's skills, commands, agents and manifests. With `--check`, only list stale ones."""

import json
import sys
from pathlib import Path

import yaml

from sadd import files, plugin, roles, templates, workflows
from sadd.engine.briefs import system_prompt

RENDERED = ("agents/*", "commands/*", "skills/*/*", ".claude-plugin/*.json")


def rendered() -> dict[str, str]:
    manifest = json.loads((plugin.ROOT / "plugin.json").read_bytes())
    listed = yaml.safe_load((plugin.ROOT / "templates" / "plugin" / "commands.yaml").read_bytes())
    texts = {}
    for name in ("plugin.json", "marketplace.json"):
        texts[f".claude-plugin/{name}"] = templates.render(f"plugin/{name}", manifest=manifest)
    for name, agent in roles.AGENTS.items():
        texts[f"agents/{name}.md"] = templates.render("plugin/agent.md", agent=agent, prompt=system_prompt(agent))
    texts["agents/relay.md"] = templates.render("relay/agent.md")
    for name, command in listed["skills"].items():
        usage = workflows.load(name).usage
        texts[f"skills/{name}/SKILL.md"] = templates.render("plugin/skill.md", name=name, command=command, usage=usage)
    texts["skills/handoff/SKILL.md"] = templates.render("plugin/handoff.md")
    texts["skills/answer/SKILL.md"] = templates.render("plugin/answer.md")
    for name, command in listed["commands"].items():
        texts[f"commands/{name}.md"] = templates.render("plugin/command.md", name=name, command=command)
    return texts


def stale(root: Path) -> dict[str, str | None]:
    """What each outdated file should hold. None for one that should not be there."""
    wanted = rendered()
    present = {
        str(path.relative_to(root)): files.read_text(path) for pattern in RENDERED for path in root.glob(pattern)
    }
    return {name: wanted.get(name) for name in sorted({*wanted, *present}) if wanted.get(name) != present.get(name)}


def main() -> None:
    outdated = stale(plugin.ROOT)
    if "--check" in sys.argv and outdated:
        sys.exit(f"Stale, so run `make build`: {', '.join(outdated)}")
    for name, text in outdated.items():
        if text is None:
            (plugin.ROOT / name).unlink()
        else:
            files.write(plugin.ROOT / name, text)


if __name__ == "__main__":
    main()
