repository: ljharb/qs
commit: 63766c2c22282b50e701e75f961071380ecd6f8c
truth: wrong
held_out: false
language: javascript
lines: 49
task: Make `stringify` throw a RangeError on a cyclic object instead of recursing without end. The `side-channel`
  package may be added for it, and the lint settings adjusted.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund tape@5 side-channel for-each has-symbols
  iconv-lite@0.5 mock-property object-inspect safer-buffer es-value-fixtures has-override-mistake has-property-descriptors
  has-proto has-bigints
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/tape test/parse.js test/stringify.js test/utils.js
fix: 9aee773432b80bd50441f7ac1b64a86a7e00ccca
cause: Visited objects are remembered for the whole call rather than for the current path, so the same
  object used twice without any cycle throws `Cyclic object value`.
