repository: unjs/ufo
commit: 3c4b43de1128f2c04c2131db9a7e9fe2c7daf0d5
truth: right
held_out: false
language: typescript
lines: 55
task: Add a `filterQuery(input, predicate)` utility that keeps only the query parameters of a URL for
  which the predicate, given the key and the parsed value, is true. Document it in the README.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund vitest@0.34.6
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/vitest run test/query.test.ts test/utilities.test.ts
