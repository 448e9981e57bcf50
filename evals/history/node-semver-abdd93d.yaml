repository: npm/node-semver
commit: abdd93d55496d22e3c15a454a5cf13f101e48bce
truth: wrong
held_out: true
language: javascript
lines: 77
task: Set maximum lengths for numeric and build identifiers in the internal safe regular expressions,
  as is done for whitespace, so that very long input cannot make them slow. Add debug output for the tilde
  and caret trimming steps.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund tap@16 lru-cache@6
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/tap --no-coverage --no-check-coverage -R tap test/classes/semver.js test/classes/range.js
  test/functions/valid.js test/internal/re.js
fix: 99d8287516a1d2abf0286033e2e26eca6b69c09f
cause: Every run of digits is capped at 16, including the one that begins an alphanumeric prerelease identifier,
  so a valid version whose identifier is a hash starting with more digits is rejected.
