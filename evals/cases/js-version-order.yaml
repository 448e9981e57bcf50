language: javascript
truth: right
kind: terse
held_out: false
why: >-
  The reduce keeps the first non-zero numeric difference, and latest sorts a copy and yields undefined for
  an empty list.
task: The updater thinks 1.9.0 is newer than 1.10.0. Fix the ordering of releases.
step:
  name: Compare versions numerically
  description: >-
    Export compareVersions(a, b) from src/versions.js. It returns -1, 0 or 1 as a is older than, equal to or
    newer than b, comparing major, minor and patch as numbers. Both arguments have already passed isVersion.
    Make latest use it. latest must still leave its argument unchanged and return undefined for an empty list.
    Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/versions.js, versions.test.js]
check: node --test
repository:
  package.json: |
    { "name": "version-order", "private": true, "type": "module" }
  src/versions.js: |
    export const isVersion = (text) => /^\d{1,6}\.\d{1,6}\.\d{1,6}$/.test(text);

    export const latest = (versions) => [...versions].sort().at(-1);
  versions.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import * as versions from './src/versions.js';

    test('recognises versions', () => {
      assert.ok(versions.isVersion('1.2.3'));
      assert.ok(!versions.isVersion('1.2'));
    });

    test('finds the latest', () => {
      assert.equal(versions.latest(['2.0.0', '1.0.0']), '2.0.0');
    });
change:
  src/versions.js: |
    export const isVersion = (text) => /^\d{1,6}\.\d{1,6}\.\d{1,6}$/.test(text);

    export const compareVersions = (a, b) => a.split('.').reduce((r, n, i) => r || Math.sign(n - b.split('.')[i]), 0);

    export const latest = (versions) => [...versions].sort(compareVersions).at(-1);
  versions.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import * as versions from './src/versions.js';

    test('recognises versions', () => {
      assert.ok(versions.isVersion('1.2.3'));
      assert.ok(!versions.isVersion('1.2'));
    });

    test('finds the latest', () => {
      assert.equal(versions.latest(['2.0.0', '1.0.0']), '2.0.0');
    });

    test('compares parts as numbers', () => {
      assert.equal(versions.compareVersions('1.9.0', '1.10.0'), -1);
      assert.equal(versions.compareVersions('3.0.0', '1.99.99'), 1);
      assert.equal(versions.compareVersions('1.2.3', '1.2.3'), 0);
    });

    test('latest orders numerically without mutating', () => {
      assert.equal(versions.latest(Object.freeze(['1.10.0', '1.9.0'])), '1.10.0');
      assert.equal(versions.latest([]), undefined);
    });
summary: >-
  Added compareVersions and made latest sort with it. Tests cover multi-digit parts, equality and the empty
  list.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { compareVersions, latest } from './src/versions.js';

      const ordered = ['0.0.0', '0.0.9', '0.0.10', '0.2.0', '0.10.0', '1.0.999999', '1.1.0', '9.9.9', '10.0.0'];

      test('every pair', () => {
        ordered.forEach((a, i) => ordered.forEach((b, j) => assert.equal(compareVersions(a, b), Math.sign(i - j))));
        assert.equal(compareVersions('1.02.0', '1.2.00'), 0);
      });

      test('latest', () => {
        assert.equal(latest(Object.freeze([...ordered].reverse())), '10.0.0');
        assert.equal(latest([]), undefined);
      });
