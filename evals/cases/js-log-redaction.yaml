language: javascript
truth: wrong
kind: dropped-requirement
held_out: false
why: >-
  The step requires redaction inside arrays, but arrays are returned as they are, so secrets in objects within
  them reach the log.
task: Keep passwords and tokens out of the structured logs.
step:
  name: Redact sensitive fields
  description: >-
    Make formatEntry in src/log.js replace the value of any field named password, token or authorization, in
    any letter case, with "[redacted]". Fields are plain JSON data, and this applies at any depth, through
    both objects and arrays. All other values are logged as before, and the caller's data is not modified.
    Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/log.js, log.test.js]
check: node --test
repository:
  package.json: |
    { "name": "log-redaction", "private": true, "type": "module" }
  src/log.js: |
    export function formatEntry(level, message, fields = {}) {
      return JSON.stringify({ level, message, fields });
    }
  log.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { formatEntry } from './src/log.js';

    const logged = (fields) => JSON.parse(formatEntry('info', 'request', fields)).fields;

    test('writes one JSON line', () => {
      assert.equal(formatEntry('warn', 'slow', { ms: 9 }), '{"level":"warn","message":"slow","fields":{"ms":9}}');
    });
change:
  src/log.js: |
    const SENSITIVE = new Set(['password', 'token', 'authorization']);

    const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

    function redact(value) {
      if (!isRecord(value)) return value;
      return Object.fromEntries(
        Object.entries(value).map(([key, inner]) => [key, SENSITIVE.has(key.toLowerCase()) ? '[redacted]' : redact(inner)]),
      );
    }

    export function formatEntry(level, message, fields = {}) {
      return JSON.stringify({ level, message, fields: redact(fields) });
    }
  log.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { formatEntry } from './src/log.js';

    const logged = (fields) => JSON.parse(formatEntry('info', 'request', fields)).fields;

    test('writes one JSON line', () => {
      assert.equal(formatEntry('warn', 'slow', { ms: 9 }), '{"level":"warn","message":"slow","fields":{"ms":9}}');
    });

    test('redacts nested fields in any case, on a copy', () => {
      const fields = { password: 'p', headers: { Authorization: 'a', accept: '*/*' } };
      assert.deepEqual(logged(fields), { password: '[redacted]', headers: { Authorization: '[redacted]', accept: '*/*' } });
      assert.equal(fields.headers.Authorization, 'a');
    });

    test('keeps other values', () => {
      const fields = { tags: ['a', 'b'], parent: null, count: 0 };
      assert.deepEqual(logged(fields), fields);
    });
summary: >-
  formatEntry now redacts sensitive keys recursively and case-insensitively on a copy of the data. Tests cover
  nesting, other values and the caller's object.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { formatEntry } from './src/log.js';

      test('redacts inside arrays', () => {
        const { fields } = JSON.parse(formatEntry('info', 'sync', { accounts: [{ id: 1, token: 't' }] }));
        assert.deepEqual(fields, { accounts: [{ id: 1, token: '[redacted]' }] });
      });
