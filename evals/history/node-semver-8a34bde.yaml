repository: npm/node-semver
commit: 8a34bdecc783407f4e1a8a1ee1f67906b84a4b78
truth: wrong
held_out: false
language: javascript
lines: 48
task: Validate the `identifier` argument of `inc()` for prerelease increments, so that it cannot produce
  an invalid version. When `inc()` throws for its arguments, it should leave the version unchanged.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund tap@16 lru-cache@6
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/tap --no-coverage --no-check-coverage -R tap test/classes/semver.js test/functions/inc.js
fix: af761c05bd53eef83b5e20f8b09360b0e70557dc
cause: The identifier is checked with an unanchored pattern that matches only its leading digits, so a
  valid identifier such as `1a` is rejected.
