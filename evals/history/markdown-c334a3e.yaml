repository: Python-Markdown/markdown
commit: c334a3e47e6565469344154f966cf0eb9aca0de3
truth: right
held_out: false
language: python
lines: 144
task: In a loose list, the lines that directly follow a hash heading in an item keep their indentation
  and are parsed wrongly. Detab them so that they are parsed as ordinary content of the item, and add
  tests for unordered lists.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax tests/test_apis.py tests/test_extensions.py
