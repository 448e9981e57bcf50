language: javascript
truth: right
kind: plain
held_out: false
why: >-
  Only digit strings are honoured, zero is kept, the cap applies to both sources, and everything else falls
  back to the backoff.
task: Make the API client wait as long as the server asks before retrying.
step:
  name: Honour Retry-After
  description: >-
    Give retryDelay in src/retry.js a second parameter, the Retry-After header as a string, or null or undefined
    when absent. If it is one or more ASCII digits after trimming whitespace, it is a number of seconds, so
    return it in milliseconds. For anything else, HTTP dates included, use the existing backoff. The result
    never exceeds MAX_DELAY_MS. Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/retry.js, retry.test.js]
check: node --test
repository:
  package.json: |
    { "name": "retry-after", "private": true, "type": "module" }
  src/retry.js: |
    export const MAX_DELAY_MS = 30_000;

    export function retryDelay(attempt) {
      return Math.min(250 * 2 ** attempt, MAX_DELAY_MS);
    }
  retry.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { retryDelay } from './src/retry.js';

    test('backs off up to the cap', () => {
      assert.equal(retryDelay(0), 250);
      assert.equal(retryDelay(2), 1000);
      assert.equal(retryDelay(20), 30_000);
    });
change:
  src/retry.js: |
    export const MAX_DELAY_MS = 30_000;

    export function retryDelay(attempt, retryAfter) {
      const seconds = (retryAfter ?? '').trim();
      const delay = /^\d+$/.test(seconds) ? Number(seconds) * 1000 : 250 * 2 ** attempt;
      return Math.min(delay, MAX_DELAY_MS);
    }
  retry.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { retryDelay } from './src/retry.js';

    test('backs off up to the cap', () => {
      assert.equal(retryDelay(0), 250);
      assert.equal(retryDelay(2), 1000);
      assert.equal(retryDelay(20), 30_000);
    });

    test('honours Retry-After up to the cap', () => {
      assert.equal(retryDelay(2, ' 5 '), 5000);
      assert.equal(retryDelay(2, '0'), 0);
      assert.equal(retryDelay(2, '120'), 30_000);
    });

    test('ignores an unusable header', () => {
      for (const header of [null, '', '-3', '1.5', 'Mon, 01 Jan 2024 00:00:00 GMT']) {
        assert.equal(retryDelay(2, header), 1000);
      }
    });
summary: >-
  retryDelay uses a numeric Retry-After value and otherwise backs off as before, capped either way. Tests cover
  zero, the cap and unusable headers.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { retryDelay } from './src/retry.js';

      test('numeric headers', () => {
        const cases = [['0', 0], ['007', 7000], ['\t29\n', 29_000], ['30', 30_000], ['31', 30_000]];
        for (const [header, delay] of cases) assert.equal(retryDelay(9, header), delay);
        assert.equal(retryDelay(0, '9'.repeat(400)), 30_000);
      });

      test('everything else', () => {
        for (const header of [undefined, null, ' ', '+1', '1e1', '0x10', '5s', '1 2', '1\n2', '\u0663']) {
          assert.equal(retryDelay(1, header), 500);
          assert.equal(retryDelay(10, header), 30_000);
        }
      });
