repository: eemeli/yaml
commit: da89f630c4e2d68d9c2481702d9a8d970ebd4353
truth: right
held_out: false
language: typescript
lines: 764
task: Add `visitAsync()`, which works like `visit()` but awaits each visitor function, with the same control
  symbols and exported types for its visitors. Share the helpers between the two, run the tests against
  both, and document it.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund jest@29 jest-ts-webcompat-resolver
  fast-check@2 @babel/core@7 @babel/preset-env@7 @babel/plugin-transform-typescript@7 @babel/plugin-proposal-class-properties@7
  @babel/plugin-proposal-nullish-coalescing-operator@7
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/jest --config config/jest.config.js -i tests/visit
