repository: npm/node-semver
commit: 73a3d79c4ec32d5dd62c9d5f64e5af7fbdad9ec0
truth: right
held_out: false
language: javascript
lines: 43
task: Speed up `Range` parsing and formatting by making fewer intermediate objects and computing the formatted
  string lazily. `range` may become a read-only getter backed by an internal cache; otherwise the interface
  stays the same.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund tap@16 lru-cache@6
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/tap --no-coverage --no-check-coverage -R tap test/classes/range.js test/ranges/subset.js
  test/ranges/valid.js test/functions/satisfies.js
