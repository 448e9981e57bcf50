repository: eemeli/yaml
commit: b94d10b63da399d9c022deffa53874bce370f60e
truth: wrong
held_out: false
language: typescript
lines: 177
task: Add a `commentString` option to `toString` that lets the caller decide how comments are written.
  Refactor the stringifier's comment helpers so that all comments go through it, and document the option.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund jest@29 jest-ts-webcompat-resolver
  fast-check@2 @babel/core@7 @babel/preset-env@7 @babel/plugin-transform-typescript@7 @babel/plugin-proposal-class-properties@7
  @babel/plugin-proposal-nullish-coalescing-operator@7
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/jest --config config/jest.config.js -i tests/doc/comments tests/doc/stringify
fix: d4460a59db28b7e14803b874b444bd18c99abaa5
cause: The flow collection stringifier passes the comment and the indent to `lineComment` in the wrong
  order, so a comment after a flow collection is lost.
