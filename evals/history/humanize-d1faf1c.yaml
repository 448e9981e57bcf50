repository: python-humanize/humanize
commit: d1faf1cff76d5add3b4e9849522d8ea9a0f49d0d
truth: wrong
held_out: false
language: python
lines: 7
task: Format years with `intcomma` in `naturaldelta` and `precisedelta`, so that large numbers of years
  get thousands separators.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 freezegun -e .
check: env PYTHONPATH=src .venv/bin/python -m pytest -q tests/test_time.py tests/test_number.py
fix: 6c1d0c7dfc87189374b5b9095bfdc97ed218a702
cause: The message id changed from `%d year` to `%s year`, which the translation catalogues lack, so `naturaldelta`
  gives years in English whatever the active locale.
