repository: marshmallow-code/marshmallow
commit: 062ed281b0b80cd8023fb3dd1c5e6bd2ad4bd6da
truth: right
held_out: false
language: python
lines: 96
task: Raise `ValueError` when `unknown` is given a value other than `EXCLUDE`, `INCLUDE` or `RAISE`, whether
  in `class Meta`, the schema's constructor or `load`. In the constructor and `load`, `None` should still
  mean the default.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pytz simplejson
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests
