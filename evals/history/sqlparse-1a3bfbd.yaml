repository: andialbrecht/sqlparse
commit: 1a3bfbd50b82c05d9adcc51bacba059671dc1bc7
truth: wrong
held_out: true
language: python
lines: 54
task: Stop `sqlparse.split` from splitting at the semicolons inside a `BEGIN ... END` block, such as the
  body of an inline function or a procedure. A standalone `BEGIN;` is not such a block and should still
  be a statement of its own.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4
check: .venv/bin/python -m pytest -q tests/test_split.py tests/test_parse.py tests/test_grouping.py
fix: 5ca50a2ee9b39e9efeea33e01f132d628144fb69
cause: Every `BEGIN` that is not directly followed by a semicolon is taken to open a block, so the statements
  after `BEGIN TRANSACTION;` are no longer split.
