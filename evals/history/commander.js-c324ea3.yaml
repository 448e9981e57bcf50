repository: tj/commander.js
commit: c324ea3d70e00d8cff6d14edde4366af1ed3b7c3
truth: right
held_out: true
language: javascript
lines: 603
task: Add groups of options and commands to the help. `.helpGroup()` should set the heading for one option
  or command, and `.optionsGroup()` and `.commandsGroup()` the default heading for those added afterwards,
  including a help option or help command that is set explicitly. Document it with an example.
setup:
- npm install --prefix .deps --no-package-lock --no-audit --no-fund jest@29
- mv .deps/node_modules node_modules
- rm -r .deps
check: node_modules/.bin/jest --config '{"transform":{}}' -i tests/help tests/command.helpOption tests/command.helpCommand.test
  tests/command.chain tests/option.chain
