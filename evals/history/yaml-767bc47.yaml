repository: eemeli/yaml
commit: 767bc477e63138cac21cb29664d911b97363e8a2
truth: wrong
held_out: true
language: typescript
lines: 16
task: Require a block scalar header or a flow collection to be indented when it is a mapping value on
  a line of its own. At the mapping's own indentation it should be reported as an error, not accepted
  as the value.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund jest@29 jest-ts-webcompat-resolver
  fast-check@2 @babel/core@7 @babel/preset-env@7 @babel/plugin-transform-typescript@7 @babel/plugin-proposal-class-properties@7
  @babel/plugin-proposal-nullish-coalescing-operator@7
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/jest --config config/jest.config.js -i tests/doc/parse tests/doc/errors
fix: 55e2079173b7389ef24e97592890c40f602078ad
cause: The parser starts a new map item for any flow collection at the map's indentation, even when a
  blank line or comment has already opened one, so a valid flow collection key after such a line is reported
  as an error.
