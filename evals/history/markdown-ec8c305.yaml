repository: Python-Markdown/markdown
commit: ec8c305fb14eb081bb874c917d8b91d3c5122334
truth: wrong
held_out: false
language: python
lines: 173
task: Refactor the `abbr` extension to apply abbreviations in a tree processor that runs after attribute
  lists, so that the two extensions no longer conflict. Rename `AbbrPreprocessor` to `AbbrBlockprocessor`,
  and keep the old name and `AbbrInlineProcessor` as deprecated. `Markdown.reset()` should clear the abbreviations
  defined so far.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax tests/test_apis.py tests/test_extensions.py
fix: 0ad5b0abf9560255cf9d24234f7de64c0411ab98
cause: The new tree processor ignores `AtomicString`, so abbreviations are now marked up inside text that
  must stay untouched, such as the URL of an autolink.
