repository: marshmallow-code/marshmallow
commit: d104a5c3a07d97c4f7579be90048faf234bfed4c
truth: wrong
held_out: false
language: python
lines: 142
task: Propagate dotted `only` and `exclude` options to a `Nested` field that was given a schema instance,
  without their being shared between parent schemas. Let `_init_fields` rebuild all the field dictionaries
  for this, and say in the docstrings which helper methods are private.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pytz simplejson
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests
fix: 29265fc4831a9b4f1cd895738ba99a9e7895bffc
cause: The nested schema instance is deep-copied together with its context, so a context that holds something
  that cannot be copied, such as a lock, makes dumping raise.
