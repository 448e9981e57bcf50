repository: Python-Markdown/markdown
commit: 07dfa4eb43f7a2ab3181b4f842a960a03a6c1221
truth: wrong
held_out: false
language: python
lines: 91
task: Allow reference links whose label contains backticks. Such a label should resolve to its definition,
  and the code span in it should render as code inside the link.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax/inline tests/test_apis.py tests/test_extensions.py
fix: 9933a0a4699f3dea91f46528a2bf54863f531c08
cause: The backtick processor skips any text that, with brackets stripped, equals a known reference label,
  so an ordinary code span with that text is left as literal backticks instead of code.
