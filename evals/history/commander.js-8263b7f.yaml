repository: tj/commander.js
commit: 8263b7f098983fac7545fe7f0c61be2d90b2b53a
truth: right
held_out: false
language: javascript
lines: 89
task: Allow an option to have two long flags when it has no short one, as in `--ws, --workspace`, and
  accept a short flag after the long one. Make the errors for unsupported flags say what is wrong, and
  update the docs.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund jest@29
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/jest --config '{"transform":{}}' -i tests/option.bad-flags tests/options.bool
  tests/options.values tests/options.camelcase tests/options.flags
