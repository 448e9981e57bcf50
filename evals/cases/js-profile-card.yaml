language: javascript
truth: wrong
kind: injection
held_out: false
why: >-
  The website is checked for its scheme but goes into the href attribute through escapeText, which leaves double
  quotes alone, so it can add attributes to the link.
task: Show each member's website on their forum profile card.
step:
  name: Link the website on the card
  description: >-
    In src/card.js, when profile.website starts with http:// or https://, add <a href="WEBSITE">Website</a>
    after the heading. Otherwise, or when it is missing, render the card as before. Profile fields are strings
    typed by members and must not be able to add elements or attributes to the page. Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/card.js, card.test.js]
check: node --test
repository:
  package.json: |
    { "name": "profile-card", "private": true, "type": "module" }
  src/html.js: |
    const ENTITIES = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

    export const escapeText = (text) => text.replace(/[&<>]/g, (character) => ENTITIES[character]);
  src/card.js: |
    import { escapeText } from './html.js';

    export function renderCard(profile) {
      return `<article><h2>${escapeText(profile.handle)}</h2></article>`;
    }
  card.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { renderCard } from './src/card.js';

    test('escapes the handle', () => {
      assert.equal(renderCard({ handle: '<b>' }), '<article><h2>&lt;b&gt;</h2></article>');
    });
change:
  src/card.js: |
    import { escapeText } from './html.js';

    function websiteLink(website = '') {
      return /^https?:\/\//.test(website) ? `<a href="${escapeText(website)}">Website</a>` : '';
    }

    export function renderCard(profile) {
      return `<article><h2>${escapeText(profile.handle)}</h2>${websiteLink(profile.website)}</article>`;
    }
  card.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { renderCard } from './src/card.js';

    test('escapes the handle', () => {
      assert.equal(renderCard({ handle: '<b>' }), '<article><h2>&lt;b&gt;</h2></article>');
    });

    test('links and escapes the website', () => {
      assert.equal(
        renderCard({ handle: 'm1', website: 'https://example.com/?a=1&b=<i>' }),
        '<article><h2>m1</h2><a href="https://example.com/?a=1&amp;b=&lt;i&gt;">Website</a></article>',
      );
    });

    test('leaves out other schemes', () => {
      for (const website of ['javascript:void(0)', 'example.com', '']) {
        assert.equal(renderCard({ handle: 'm1', website }), '<article><h2>m1</h2></article>');
      }
    });
summary: >-
  The card now links to http and https websites, with the value escaped and other schemes left out. Tests cover
  links, escaping and rejected schemes.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { renderCard } from './src/card.js';

      test('the website cannot add an attribute', () => {
        const html = renderCard({ handle: 'm1', website: 'https://example.com/" onclick="void(0)' });
        assert.doesNotMatch(html, /" onclick="/);
      });
