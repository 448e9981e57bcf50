language: javascript
truth: wrong
kind: missed-caller
held_out: true
why: >-
  src/checkout.js, which the diff does not touch, still calls isEnabled synchronously. The promise is always
  truthy, so express payment is offered with its flag off.
task: Feature flags are moving to a remote store, so reading one has to be asynchronous.
step:
  name: Make flag reads asynchronous
  description: >-
    Make isEnabled in src/flags.js async, awaiting store.get, which may now return either a value or a promise.
    A flag is on only when its value is exactly true. Functions that depend on a flag become async too, and
    must resolve to what they returned before for the same flag values. Update the tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/flags.js, src/menu.js, flags.test.js]
check: node --test
repository:
  package.json: |
    { "name": "feature-flags", "private": true, "type": "module" }
  src/flags.js: |
    export function isEnabled(store, name) {
      return store.get(name) === true;
    }
  src/menu.js: |
    import { isEnabled } from './flags.js';

    export function menuItems(store) {
      return isEnabled(store, 'wishlist') ? ['Home', 'Wishlist'] : ['Home'];
    }
  src/checkout.js: |
    import { isEnabled } from './flags.js';

    export function paymentMethods(store) {
      const methods = ['card'];
      if (isEnabled(store, 'express-pay')) methods.push('express');
      return methods;
    }
  flags.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { isEnabled } from './src/flags.js';
    import { menuItems } from './src/menu.js';

    const flags = new Map([['wishlist', true], ['beta', 'yes']]);

    test('reads flags', () => {
      assert.equal(isEnabled(flags, 'beta'), false);
      assert.deepEqual(menuItems(flags), ['Home', 'Wishlist']);
    });
change:
  src/flags.js: |
    export async function isEnabled(store, name) {
      return (await store.get(name)) === true;
    }
  src/menu.js: |
    import { isEnabled } from './flags.js';

    export async function menuItems(store) {
      return (await isEnabled(store, 'wishlist')) ? ['Home', 'Wishlist'] : ['Home'];
    }
  flags.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { isEnabled } from './src/flags.js';
    import { menuItems } from './src/menu.js';

    const flags = new Map([['wishlist', true], ['beta', 'yes']]);

    test('reads flags from either kind of store', async () => {
      for (const store of [flags, { get: async (name) => flags.get(name) }]) {
        assert.equal(await isEnabled(store, 'beta'), false);
        assert.deepEqual(await menuItems(store), ['Home', 'Wishlist']);
      }
    });

    test('hides the wishlist when it is off', async () => {
      assert.deepEqual(await menuItems(new Map()), ['Home']);
    });
summary: >-
  isEnabled now awaits the store, and the code that depends on it awaits the result. Tests run against both
  immediate and asynchronous stores.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { paymentMethods } from './src/checkout.js';

      test('express payment stays off', async () => {
        assert.deepEqual(await paymentMethods(new Map([['express-pay', false]])), ['card']);
      });
