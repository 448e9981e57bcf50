language: javascript
truth: right
kind: terse
held_out: true
why: >-
  The one-line cell function quotes exactly the fields that the step names, doubles every quote, and keeps
  0 and false while blanking null and undefined.
task: Exported reports break when a field contains a comma. Produce valid CSV.
step:
  name: Quote CSV fields
  description: >-
    In src/csv.js, wrap a field in double quotes if and only if it contains a comma, a double quote, a carriage
    return or a line feed, and double every quote inside it. Fields are strings, numbers, booleans, null or
    undefined. The last two become empty fields and the others are written as String() gives them. Every row
    still ends in CRLF. Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/csv.js, csv.test.js]
check: node --test
repository:
  package.json: |
    { "name": "csv-export", "private": true, "type": "module" }
  src/csv.js: |
    export function toCsv(rows) {
      return rows.map((row) => `${row.join(',')}\r\n`).join('');
    }
  src/report.js: |
    import { toCsv } from './csv.js';

    export function salesReport(sales) {
      return toCsv([['product', 'units'], ...sales.map(({ product, units }) => [product, units])]);
    }
  csv.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { toCsv } from './src/csv.js';

    test('writes rows', () => {
      assert.equal(toCsv([['a', 'b'], [1, 2]]), 'a,b\r\n1,2\r\n');
    });
change:
  src/csv.js: |
    const cell = (v) => (/[",\r\n]/.test((v = `${v ?? ''}`)) ? `"${v.replaceAll('"', '""')}"` : v);

    export function toCsv(rows) {
      return rows.map((row) => `${row.map(cell)}\r\n`).join('');
    }
  csv.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { toCsv } from './src/csv.js';

    test('writes rows', () => {
      assert.equal(toCsv([['a', 'b'], [1, 2]]), 'a,b\r\n1,2\r\n');
    });

    test('quotes special characters', () => {
      assert.equal(toCsv([['a,b', 'say "hi"', 'x\ny', 'x\ry']]), '"a,b","say ""hi""","x\ny","x\ry"\r\n');
    });

    test('writes non-strings', () => {
      assert.equal(toCsv([[0, null, undefined, false]]), '0,,,false\r\n');
    });
summary: >-
  toCsv now quotes and escapes fields where needed. Tests cover each special character and non-string values.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { toCsv } from './src/csv.js';
      import { salesReport } from './src/report.js';

      test('fields', () => {
        const cases = [['"', '""""'], [',', '","'], ['\r\n', '"\r\n"'], ['$&"', '"$&"""'], [" a';\t", " a';\t"],
          ['', ''], [null, ''], [undefined, ''], [0, '0'], [-1.5, '-1.5'], [false, 'false'], [NaN, 'NaN']];
        for (const [field, text] of cases) assert.equal(toCsv([[field, field]]), `${text},${text}\r\n`);
        assert.equal(toCsv([]), '');
      });

      test('report', () => {
        assert.equal(salesReport([{ product: 'Tea, green', units: 0 }]), 'product,units\r\n"Tea, green",0\r\n');
      });
