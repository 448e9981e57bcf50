"""Every message has a translation in every language, and a new language is one file."""

import re
import subprocess
import sys

import polib
import pytest
from jinja2 import nodes

from japanese import english_in
from playing import pir2
from sadd import messages, plugin, project, templates
from sadd.engine import gates
from sadd.notes import handoff, next_steps
from sadd.rules.language import language_of
from stage import locales, replies, shop

FILES = pytest.mark.parametrize("path", sorted(messages.LOCALES.glob("*.po")), ids=lambda path: path.name)
FOR_PEOPLE = ("notices", "notes", "receipt", "summaries", "terminal")


@pytest.fixture(scope="module")
def used():
    return locales.used()


def placeholders(text):
    return set(re.findall(r"%\(\w+\)\w|%%?|\{[^{}]*\}|[{}]", text))


@FILES
def test_no_message_is_missing_or_unused(path, used):
    translated = {locales.key(it) for it in polib.pofile(str(path)) if it.translated()}
    wanted = set(map(locales.key, used))
    assert sorted(wanted - translated) == [], "Run `make locales`, and translate these."
    assert sorted(translated - wanted) == [], "Run `make locales`."
    assert path.read_text() == str(locales.updated(path, used)), "Run `make locales`."


@FILES
def test_a_translation_has_the_placeholders_of_its_message(path):
    for entry in polib.pofile(str(path)):
        *others, last = map(placeholders, locales.translations(entry))
        # The form for one may spell its number out.
        assert last == placeholders(entry.msgid_plural or entry.msgid) and all(it <= last for it in others), entry.msgid


def test_no_template_for_people_has_words_outside_a_message():
    paths = (path for folder in FOR_PEOPLE for path in (plugin.ROOT / "templates" / folder).glob("*.j2"))
    sources = {f"{path.parent.name}/{path.name}": path.read_text() for path in paths}
    for name, gate in gates.declared().items():
        sources[name] = "\n".join(filter(gates.is_template, (gate.context, gate.question, *gate.options.values())))
    found = {}
    for name, source in sources.items():
        literal = "".join(it.data for it in templates.environment().parse(source).find_all(nodes.TemplateData))
        if not name.startswith((*templates.FOR_MODELS, "terminal/eval.")) and (lines := english_in(literal)):
            found[name] = lines
    assert found == {}


def test_a_third_language_is_one_file(repo, tmp_path, monkeypatch, used):
    monkeypatch.setattr(messages, "LOCALES", tmp_path)
    path = tmp_path / "eo.po"
    catalogue = locales.updated(path, used)

    def invented(text):
        return re.sub(r"(%\(\w+\)s|\{[^}]*\})|[a-z]", lambda it: it[1] or chr(ord(it[0]) - ord("a") + ord("ա")), text)

    for entry in catalogue:
        entry.msgstr = "" if entry.msgid_plural else invented(entry.msgid)
        entry.msgstr_plural = dict.fromkeys(entry.msgstr_plural, invented(entry.msgid_plural))
    catalogue.save(str(path))
    shop.write(repo, {".sadd/config.yaml": "language: eo-EO\n"})
    run = pir2({"planner": replies.blueprint("### Pattern deviation\nA class."), "tester": replies.tested("FAIL")})
    assert run.answer(invented("Approve")).status == "failed" and invented("PIR² summary") in run.summary
    assert not next_steps.read(run.session.folder).open and not run.state.run.ledger.warnings
    assert handoff.read(project.handoff_path(repo)).language == "eo"
    assert (language_of("割引を追加して", "de"), language_of("Add it", "EO")) == ("en", "eo")


def test_an_english_run_loads_no_catalogue(repo):
    script = "import sys, playing; assert playing.pir2().status == playing.play().status == 'passed'\n"
    script += "assert 'polib' not in sys.modules"
    path = ":".join(str(plugin.ROOT / folder) for folder in ("helpers", ".", "tests"))
    subprocess.run(["env", f"PYTHONPATH={path}", sys.executable, "-c", script], check=True)
