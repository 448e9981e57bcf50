repository: marshmallow-code/marshmallow
commit: a6fd2b6f759c1b99275f949b7663295f85cc7f27
truth: wrong
held_out: false
language: python
lines: 34
task: 'Speed up `List(Nested(...))`: dump and load the whole list with one `many=True` call on the nested
  schema, rather than item by item.'
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pytz simplejson
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests/test_fields.py tests/test_serialization.py
  tests/test_deserialization.py
fix: 02499958531f8aadb9061f504a7003009292449d
cause: The list goes straight to the nested schema and bypasses the inner field's handling of each item,
  so `List(Nested(..., allow_none=True))` rejects `None` items on load.
