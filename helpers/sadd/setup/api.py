"""`sadd doctor --api`: are the configured models available, and how long is each role's prompt?"""

import os
from collections.abc import Iterator

from sadd import plugin, roles
from sadd.config import Settings
from sadd.setup.finding import Finding


def examine_api(settings: Settings) -> Iterator[Finding]:
    try:
        import anthropic
    except ModuleNotFoundError:
        remedy = "Install sadd with its `api` extra, as in `pip install '.[api]'` in a checkout, and run that `sadd`."
        yield Finding("API", "problem", "the `anthropic` package is not installed", remedy)
        return
    if not (os.environ.get("ANTHROPIC_API_KEY") or os.environ.get("ANTHROPIC_AUTH_TOKEN")):
        yield Finding(
            "API", "problem", "no API key", "Set ANTHROPIC_API_KEY. Runs do not need one; only this check does."
        )
        return

    client = anthropic.Anthropic(max_retries=1, timeout=30)
    chosen = {name: settings.models.get(name, agent.model) for name, agent in roles.AGENTS.items()}
    try:
        available = [model.id for model in client.models.list()]
        models = {}
        # Steps and explorers use all three tiers, whatever the roles' own defaults are.
        for alias in dict.fromkeys(["haiku", "sonnet", "opus", *settings.models.values()]):
            pinned = os.environ.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")
            if found := next((name for name in available if (name == pinned if pinned else alias in name)), None):
                models[alias] = found
                yield Finding(f"Model {alias}", "ok", found)
            else:
                remedy = "Choose another under `models` in the configuration, or with --model."
                yield Finding(f"Model {alias}", "problem", f"{pinned or alias} is not available to this key", remedy)
        for name, alias in chosen.items():
            if alias in models:
                prompt = _agent_prompt(name) + settings.rules.get(name, "")
                count = client.messages.count_tokens(
                    model=models[alias], messages=[{"role": "user", "content": prompt}]
                )
                yield Finding(f"Prompt of {name}", "ok", f"{count.input_tokens} tokens on {alias}")
    except anthropic.APIStatusError as error:
        remedy = "Check ANTHROPIC_API_KEY." if error.status_code in (401, 403) else "Try again later."
        yield Finding("API", "problem", f"the API answered {error.status_code}: {error.message}", remedy)
    except anthropic.APIError as error:
        yield Finding("API", "problem", error.message, "Check the network and ANTHROPIC_BASE_URL.")


def _agent_prompt(name: str) -> str:
    """The agent's file, less its front matter."""
    return (plugin.ROOT / "agents" / f"{name}.md").read_text().split("---\n", 2)[2]
