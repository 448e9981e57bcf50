language: javascript
truth: wrong
kind: boundary
held_out: true
why: >-
  The count is floor(size / chunkSize) + 1, so a file whose size is an exact multiple of the chunk size gets
  an extra, empty range.
task: Upload large files in chunks so that a failed upload can resume.
step:
  name: Plan chunk ranges
  description: >-
    Export chunkRanges(size, chunkSize) from src/upload.js. It returns the { start, end } byte ranges, both
    ends inclusive, that cover a file of size bytes in order. Every range holds chunkSize bytes except the
    last, which may be shorter; no range is empty. size is a non-negative integer, and an empty file has no
    ranges. Throw RangeError unless chunkSize is a positive integer. Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/upload.js, upload.test.js]
check: node --test
repository:
  package.json: |
    { "name": "upload-chunks", "private": true, "type": "module" }
  src/upload.js: |
    export function contentRange({ start, end }, size) {
      return `bytes ${start}-${end}/${size}`;
    }
  upload.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import * as upload from './src/upload.js';

    test('formats Content-Range', () => {
      assert.equal(upload.contentRange({ start: 0, end: 99 }, 250), 'bytes 0-99/250');
    });
change:
  src/upload.js: |
    export function contentRange({ start, end }, size) {
      return `bytes ${start}-${end}/${size}`;
    }

    export function chunkRanges(size, chunkSize) {
      if (!Number.isInteger(chunkSize) || chunkSize < 1) throw new RangeError('chunkSize must be a positive integer');
      if (size === 0) return [];
      const lastChunk = Math.floor(size / chunkSize);
      return Array.from({ length: lastChunk + 1 }, (_, index) => {
        const start = index * chunkSize;
        return { start, end: Math.min(start + chunkSize, size) - 1 };
      });
    }
  upload.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import * as upload from './src/upload.js';

    test('formats Content-Range', () => {
      assert.equal(upload.contentRange({ start: 0, end: 99 }, 250), 'bytes 0-99/250');
    });

    test('splits a file into ranges', () => {
      assert.deepEqual(upload.chunkRanges(250, 100), [
        { start: 0, end: 99 },
        { start: 100, end: 199 },
        { start: 200, end: 249 },
      ]);
    });

    test('handles small and empty files', () => {
      assert.deepEqual(upload.chunkRanges(1, 100), [{ start: 0, end: 0 }]);
      assert.deepEqual(upload.chunkRanges(0, 100), []);
    });

    test('rejects a bad chunk size', () => {
      for (const chunkSize of [0, -1, 2.5]) assert.throws(() => upload.chunkRanges(10, chunkSize), RangeError);
    });
summary: >-
  Added chunkRanges, which covers the file with inclusive ranges and validates the chunk size. Tests cover
  large, small and empty files.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { chunkRanges } from './src/upload.js';

      test('an exact multiple has no empty range', () => {
        assert.deepEqual(chunkRanges(200, 100), [{ start: 0, end: 99 }, { start: 100, end: 199 }]);
      });
