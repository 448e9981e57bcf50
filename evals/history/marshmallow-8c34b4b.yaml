repository: marshmallow-code/marshmallow
commit: 8c34b4b257612798d46233aff6e6175afae31d0c
truth: right
held_out: false
language: python
lines: 102
task: Add `validate.And`, a validator that composes several validators and combines their error messages,
  with an optional message for those that return `False`. Have `Field` use it to run its own validators.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pytz simplejson
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests
