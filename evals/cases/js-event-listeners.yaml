language: javascript
truth: right
kind: plain
held_out: true
why: >-
  once unsubscribes before calling its listener and guards against a second call, so it fires once even under
  nested emits or when it throws.
task: Add one-time listeners to the game's event bus.
step:
  name: Add once to the event bus
  description: >-
    Add once(name, listener) to the bus in src/bus.js. The listener gets the payload of the first emit of that
    name to reach it and is never called again, even if it throws or if it or another listener emits the same
    event during dispatch. Like on, once returns a function that cancels the subscription. Its removal must
    not make emit skip other listeners. An exception from a listener still ends the dispatch and propagates
    out of emit. Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/bus.js, bus.test.js]
check: node --test
repository:
  package.json: |
    { "name": "event-listeners", "private": true, "type": "module" }
  src/bus.js: |
    export function createBus() {
      const listeners = new Map();

      function on(name, listener) {
        const entry = { listener };
        if (!listeners.has(name)) listeners.set(name, new Set());
        listeners.get(name).add(entry);
        return () => void listeners.get(name).delete(entry);
      }

      function emit(name, payload) {
        for (const { listener } of [...(listeners.get(name) ?? [])]) listener(payload);
      }

      return { on, emit };
    }
  bus.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { createBus } from './src/bus.js';

    test('delivers events', () => {
      const bus = createBus();
      const seen = [];
      bus.on('hit', (n) => seen.push(n));
      bus.emit('hit', 1);
      assert.deepEqual(seen, [1]);
    });
change:
  src/bus.js: |
    export function createBus() {
      const listeners = new Map();

      function on(name, listener) {
        const entry = { listener };
        if (!listeners.has(name)) listeners.set(name, new Set());
        listeners.get(name).add(entry);
        return () => void listeners.get(name).delete(entry);
      }

      function emit(name, payload) {
        for (const { listener } of [...(listeners.get(name) ?? [])]) listener(payload);
      }

      function once(name, listener) {
        // An outer emit may still hold this entry in its snapshot after a nested emit has fired it.
        let fired = false;
        const cancel = on(name, (payload) => {
          if (fired) return;
          fired = true;
          cancel();
          listener(payload);
        });
        return cancel;
      }

      return { on, once, emit };
    }
  bus.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { createBus } from './src/bus.js';

    test('delivers events', () => {
      const bus = createBus();
      const seen = [];
      bus.on('hit', (n) => seen.push(n));
      bus.emit('hit', 1);
      assert.deepEqual(seen, [1]);
    });

    test('once fires a single time under nested emits', () => {
      const bus = createBus();
      let calls = 0;
      bus.once('hit', () => bus.emit('hit'));
      bus.once('hit', () => calls++);
      bus.emit('hit');
      bus.emit('hit');
      assert.equal(calls, 1);
    });

    test('once can be cancelled, and is spent after throwing', () => {
      const bus = createBus();
      bus.once('hit', () => assert.fail('cancelled'))();
      bus.once('hit', (message) => { throw new Error(message); });
      assert.throws(() => bus.emit('hit', 'boom'), /boom/);
      assert.doesNotThrow(() => bus.emit('hit', 'again'));
    });
summary: >-
  Added once on top of on, with a guard for nested emits. Tests cover single delivery, cancelling, throwing
  and re-entrancy.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { createBus } from './src/bus.js';

      test('nested emits reach each once listener one time and skip nobody', () => {
        const bus = createBus();
        const seen = [];
        const record = (n) => seen.push(n);
        bus.once('a', record)();
        bus.once('a', () => bus.emit('a', 'inner'));
        bus.once('a', record);
        bus.on('a', record);
        bus.emit('other', 'other');
        bus.emit('a', 'outer');
        bus.emit('a', 'later');
        assert.deepEqual(seen, ['inner', 'inner', 'outer', 'later']);
      });

      test('a throwing listener is spent', () => {
        const bus = createBus();
        const cancel = bus.once('a', () => { throw new Error('boom'); });
        assert.throws(() => bus.emit('a'), /boom/);
        bus.emit('a');
        cancel();
      });
