repository: tkem/cachetools
commit: 0e778e4410641af906930877c14f12f592d16fe2
truth: right
held_out: false
language: python
lines: 343
task: 'Refactor the time-aware caches: move the timer handling that `TTLCache` and `TLRUCache` share into
  a common base class, and nest their private helper classes. Both should expire items when asked for
  their length, as they do for `currsize`. Update the tests to match.'
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests
