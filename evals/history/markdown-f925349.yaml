repository: Python-Markdown/markdown
commit: f9253495f5d9919f2fdd5e147832b5fc21330f65
truth: wrong
held_out: true
language: python
lines: 46
task: Make the raw HTML parser more dependable on malformed comments. `parse_comment` should deal with
  a `<!--` that is never closed, on every Python version, so that `handle_comment` is left with only the
  `</` case. Also reset the comment override flag with the rest of the parser's state.
setup:
- python3 -m venv .venv
- .venv/bin/pip install -q pytest==7.4.4 pyyaml -e .
check: .venv/bin/python -m pytest -q tests/test_syntax/blocks tests/test_syntax/extensions/test_md_in_html.py
fix: c4386475a6b6daea43b7d7717add4271adc9a3c1
cause: '`handle_comment` locates the comment as if it ended the whole input, so a closed comment can be
  taken for a stray `</` and raw HTML with conditional comments, such as a table holding `<!--[if mso]>-->`,
  comes out corrupted.'
