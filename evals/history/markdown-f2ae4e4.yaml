repository: Python-Markdown/markdown
commit: f2ae4e4a453ba621a141ace7f1603c3a057fade2
truth: wrong
held_out: false
language: python
lines: 470
task: 'Make `md_in_html` process the content of a `markdown` block as it would be processed outside one:
  flatten nested HTML into placeholders, and parse under the real parent rather than a dummy element.
  Also fix tags within inline code, inline processing instructions and CDATA, and one-line nested block
  tags such as `<tag><tag>` in those blocks, and adjust the spelling list and tox settings as needed.'
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax tests/test_apis.py tests/test_extensions.py
fix: f2b9fd10f1fc7b0683f226e6a82da8e8375bccf5
cause: Nested elements now become placeholders, and the block processor drops the whole block that starts
  with one, so text that follows a nested element on the same line disappears from the output.
