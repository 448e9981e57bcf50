repository: marshmallow-code/marshmallow
commit: e55fd814c2ea9b9f7052a0d66ab23b61448e6ab6
truth: wrong
held_out: true
language: python
lines: 19
task: 'Rework how `List`, `Tuple` and `Mapping` bind their inner fields: call each inner field''s `_bind_to_schema`
  instead of setting its `parent` and `name` by hand. Add a test for the inner fields of `Mapping`.'
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pytz simplejson
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests/test_fields.py tests/test_serialization.py
  tests/test_deserialization.py
fix: f7e8062c5855818fe70786ef46cbfcf8a1d7c365
cause: Inner fields are now bound with the container as their schema, and `DateTime` reads `schema.opts`
  when bound, so a schema with `List(DateTime())` raises AttributeError when instantiated.
