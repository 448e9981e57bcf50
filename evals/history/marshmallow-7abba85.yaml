repository: marshmallow-code/marshmallow
commit: 7abba8557cff8de622a2cd517d5a692e927287f0
truth: right
held_out: true
language: python
lines: 232
task: Add `IPInterface`, `IPv4Interface` and `IPv6Interface` fields that load and dump the `ipaddress`
  module's interface objects. Like the IP address fields, they should take an `exploded` option and reject
  invalid input with a validation error.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pytz simplejson
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests
