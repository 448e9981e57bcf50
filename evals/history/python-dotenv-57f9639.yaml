repository: theskumar/python-dotenv
commit: 57f9639d025efbf108f6e1ef3394d0b157230f52
truth: wrong
held_out: false
language: python
lines: 429
task: Move the parser to its own module, and replace its one large regular expression with a small top-down
  parser. Control-character escapes should be interpreted in double-quoted values but not in single-quoted
  ones, and `#` in an unquoted value should start a comment only after whitespace. Add tests, with Unicode
  strings on Python 2, and keep mypy passing.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 sh==1.14.3 click ipython==8.18.1
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests --ignore=tests/test_cli.py --deselect tests/test_core.py::test_load_dotenv_in_current_dir
fix: 7b172fe24830bb8fd8cd943b73570e8cd6515ba1
cause: The reader of unquoted values stops at two adjacent spaces, so `a=b  c` no longer gives the value
  `b  c`.
