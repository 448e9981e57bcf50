repository: Python-Markdown/markdown
commit: 07bf2076623be5de9952e1f35bfb8c218b699300
truth: wrong
held_out: false
language: python
lines: 479
task: Number and list footnotes in the order in which they are referenced in the document, and add a `USE_DEFINITION_ORDER`
  option for the previous order. Have inline patterns visit elements in document order to support this.
  Update the docs and add thorough tests for the extension.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax tests/test_apis.py tests/test_extensions.py
fix: a5ee2b4aad05531898ab8fd726c7ece31ddadf8b
cause: Numbers are given out as the inline processor meets references, and it walks the tree breadth first,
  so a reference inside a list is numbered after those in later paragraphs (1, 3, 2).
