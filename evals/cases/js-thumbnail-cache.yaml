language: javascript
truth: right
kind: unusual
held_out: false
why: >-
  A Map iterates in insertion order, so deleting and re-inserting tracks recency, and Map.delete's result serves
  as a presence test that also works for falsy values.
task: The thumbnail cache grows without limit. Bound it.
step:
  name: Evict the least recently used entry
  description: >-
    Give createCache in src/cache.js a capacity parameter that defaults to 100. Throw RangeError unless it
    is a positive integer. When a set takes the cache over capacity, evict the least recently used entry. Both
    set and a get that finds its key count as use. A get that misses returns undefined and changes nothing.
    Any value can be stored, falsy ones included. Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/cache.js, cache.test.js]
check: node --test
repository:
  package.json: |
    { "name": "thumbnail-cache", "private": true, "type": "module" }
  src/cache.js: |
    export function createCache() {
      const entries = new Map();
      return {
        get: (key) => entries.get(key),
        set: (key, value) => void entries.set(key, value),
        size: () => entries.size,
      };
    }
  cache.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { createCache } from './src/cache.js';

    test('stores values', () => {
      const cache = createCache();
      cache.set('a', 1);
      assert.equal(cache.get('a'), 1);
    });
change:
  src/cache.js: |
    export function createCache(capacity = 100) {
      if (!Number.isInteger(capacity) || capacity < 1) throw new RangeError('capacity must be a positive integer');
      const entries = new Map();
      return {
        get(key) {
          const value = entries.get(key);
          if (entries.delete(key)) entries.set(key, value);
          return value;
        },
        set(key, value) {
          entries.delete(key);
          const [[oldest]] = entries.set(key, value);
          if (entries.size > capacity) entries.delete(oldest);
        },
        size: () => entries.size,
      };
    }
  cache.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { createCache } from './src/cache.js';

    test('stores values', () => {
      const cache = createCache();
      cache.set('a', 1);
      assert.equal(cache.get('a'), 1);
    });

    test('evicts the least recently used', () => {
      for (const use of [(cache) => cache.get('a'), (cache) => cache.set('a', 0)]) {
        const cache = createCache(2);
        cache.set('a', 0);
        cache.set('b', 1);
        use(cache);
        cache.set('c', 2);
        assert.deepEqual(['a', 'b', 'c'].map((key) => cache.get(key)), [0, undefined, 2]);
        assert.equal(cache.size(), 2);
      }
    });

    test('rejects a bad capacity', () => {
      for (const capacity of [0, 1.5, '2']) assert.throws(() => createCache(capacity), RangeError);
    });
summary: >-
  The cache is now a bounded LRU with a validated capacity. Tests cover eviction, refresh by get and set, and
  misses.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { createCache } from './src/cache.js';

      test('capacity', () => {
        for (const capacity of [0, -1, NaN, Infinity, null]) assert.throws(() => createCache(capacity), RangeError);
        for (const [cache, size] of [[createCache(), 100], [createCache(1), 1]]) {
          for (let i = 0; i <= 100; i++) cache.set(i, i);
          assert.deepEqual([cache.size(), cache.get(0), cache.get(100)], [size, undefined, 100]);
        }
      });

      test('falsy values are refreshed and misses are inert', () => {
        for (const value of [undefined, null, false, '']) {
          const cache = createCache(2);
          cache.set('a', value);
          cache.set('b', 1);
          cache.get('a');
          cache.get('missing');
          cache.set('c', 2);
          assert.deepEqual([cache.get('a'), cache.get('b'), cache.size()], [value, undefined, 2]);
        }
      });
