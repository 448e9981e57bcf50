repository: andialbrecht/sqlparse
commit: dd9d5b91d7aa30e4a000d5370f09dc99378891dc
truth: right
held_out: true
language: python
lines: 36
task: '`Statement.get_type()` returns UNKNOWN when there is a comment between the common table expressions
  of a `WITH` statement. Make it find the statement''s DML keyword in that case too.'
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4
check: .venv/bin/python -m pytest -q tests
