repository: npm/node-semver
commit: 717534ee353682f3bcf33e60a8af4292626d4441
truth: wrong
held_out: false
language: javascript
lines: 208
task: Handle whitespace better, so that ranges and comparators with very long runs of it parse quickly.
  Collapse whitespace once on input, and use internal variants of the regular expressions without unbounded
  whitespace, leaving the exported ones as they are. Tidy the range helpers, the tap settings and the
  coverage map test along the way.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund tap@16 lru-cache@6
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/tap --no-coverage --no-check-coverage -R tap test/classes/range.js test/classes/comparator.js
  test/functions/satisfies.js test/internal/re.js
fix: cc6fde2d34b95cb600d126649d926901bd2a9703
cause: The parts of a range split on `||` are no longer trimmed, so in loose mode an invalid part leaves
  an empty comparator that matches everything, and `2.0.0` satisfies `== 1.0.0 || foo`.
