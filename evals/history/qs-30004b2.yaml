repository: ljharb/qs
commit: 30004b2d9bb6125a4b8624465656276796912333
truth: wrong
held_out: false
language: javascript
lines: 267
task: Add an `encodeDotInKeys` option to `stringify` and a `decodeDotInKeys` option to `parse`, so that
  keys with literal dots can make a round trip with dot notation. Each must be a boolean, and passing
  `true` implies `allowDots` unless that is given. Document both.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund tape@5 side-channel for-each has-symbols
  iconv-lite@0.5 mock-property object-inspect safer-buffer es-value-fixtures has-override-mistake has-property-descriptors
  has-proto has-bigints
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/tape test/parse.js test/stringify.js test/utils.js
fix: 7e1829881e055ea33664fafcfdaa21d99018b429
cause: '`decodeDotInKeys` defaults to true, so with no options `parse` decodes keys twice and `a%252Eb=c`
  gives the key `a.b` instead of `a%2Eb`.'
