repository: tkem/cachetools
commit: 2aeffb0448b06151c60b239f95a139d58dc458fd
truth: right
held_out: true
language: python
lines: 74
task: Reimplement `LFUCache` with a linked list of frequency buckets in place of a counter, so that finding
  the least frequently used item takes constant time.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests/test_lfu.py tests/test_cache.py tests/test_func.py
