repository: marshmallow-code/marshmallow
commit: 5a933dc882e21af5e94a50bb99f62261cc8566a0
truth: wrong
held_out: true
language: python
lines: 376
task: Add type annotations across the library, reorganising code where the type checker needs it, and
  run mypy with pre-commit. Distribute the type information as PEP 561 describes, and stay compatible
  with Python 3.5.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pytz simplejson
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests
fix: a83befef10a2aed0f8c0b2f99a37f39a8d4efa09
cause: '`Integer` and `Decimal` now derive from a private `_BaseNumber` instead of `Number`, so `isinstance(field,
  fields.Number)` became false for them.'
