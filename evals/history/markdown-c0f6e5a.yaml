repository: Python-Markdown/markdown
commit: c0f6e5a31ea8e7fe98910a0523144c2a96fa9bf1
truth: wrong
held_out: false
language: python
lines: 90
task: Move backslash unescaping from a postprocessor to a tree processor, so that unescaped characters
  are properly escaped when the tree is serialized. Adapt the `toc` extension to it, and keep `UnescapePostprocessor`
  as a deprecated class for third-party extensions.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax tests/test_apis.py tests/test_extensions.py
fix: ff882617662b522961a1373241409a7fafba926e
cause: Names in the table of contents are no longer unescaped, so a heading with a backslash escape leaves
  raw placeholder control characters in `md.toc` and `toc_tokens`.
