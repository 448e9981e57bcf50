"""What the docs promise about the project itself."""

import ast
import re

import pytest

from sadd import config, plugin
from stage import shop

BASICS = [
    "patterns",
    "masking",
    "plugin",
    "messages",
    "terms",
    "errors",
    "text",
    "markdown",
    "templates",
    "files",
    "globs",
    "git",
    "host",
    "project",
]
LAYERS = [*BASICS, "snapshots", "notes", "results", "replies", "roles", "rules", "config", "flags"]
LAYERS += ["engine", "workflows", "migrations", "runs", "commits", "drivers", "setup", "cli"]
PAGES = [*sorted(plugin.ROOT.glob("README*.md")), *sorted(plugin.ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (plugin.ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE
    )


def test_imports_point_only_downwards():
    assert {path.stem for path in plugin.PACKAGE.glob("[a-z]*") if path.name != "py.typed"} == set(LAYERS)
    for rank, layer in enumerate(LAYERS):
        for path in (*plugin.PACKAGE.glob(f"{layer}.py"), *plugin.PACKAGE.glob(f"{layer}/**/*.py")):
            imports = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
            names = [f"{node.module}.{alias.name}".split(".") for node in imports for alias in node.names]
            assert {name[1] for name in names if name[0] == "sadd"}.isdisjoint(LAYERS[rank + 1 :]), path


def test_the_helpers_page_runs_as_written(repo):
    script = f'sadd() {{ "{plugin.LAUNCHER}" "$@"; }}\n' + "".join(blocks("helpers.md", "bash"))
    said = shop.shell(repo, script)
    assert "\nPASS\n" in said and "- [x] Add the table" in said and said.endswith("Some steps are still open\n")


def test_the_sample_configuration_sets_every_key():
    (sample,) = blocks("configuration.md", "yaml")
    assert tuple(config.parse(sample, plugin.ROOT)) == config.Config.__struct_fields__


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.+)", path.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]
