repository: Python-Markdown/markdown
commit: ce04b81f4e7397de391df895e0f915a67f611c91
truth: wrong
held_out: true
language: python
lines: 296
task: Consolidate the emphasis and strong patterns into one inline processor for asterisks and one for
  underscores, and adapt the `legacy_em` extension to them. Emphasis nested at the end of strong text,
  as in `**bold *italic***`, should render properly. Start the 3.2 release notes with this change.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax tests/test_apis.py tests/test_extensions.py
fix: dbb9b3d766e847f1909fa0c92c6b997f0e7c868d
cause: The new pattern for `**strong *em***` lets its first group run across asterisks, so a plain `**bold**`
  followed later in the paragraph by `***both***` is matched as one span and garbled.
