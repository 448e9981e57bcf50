language: javascript
truth: right
kind: plain
held_out: false
why: >-
  Ties share a rank, the next rank skips accordingly, tied players keep their order through the stable sort,
  and the input is not mutated.
task: Players with equal scores should share a place on the leaderboard.
step:
  name: Rank ties equally
  description: >-
    Change rank in src/leaderboard.js so that players with equal scores get the same rank and the following
    rank skips the shared places (1, 2, 2, 4). Scores are integers and may be zero or negative. The highest
    score comes first, and tied players keep their input order. Do not modify the input array or its objects.
    Add tests.
  verification: '`node --test` passes, with tests of the new behaviour.'
  files: [src/leaderboard.js, leaderboard.test.js]
check: node --test
repository:
  package.json: |
    { "name": "leaderboard", "private": true, "type": "module" }
  src/leaderboard.js: |
    export function rank(players) {
      return [...players].sort((a, b) => b.score - a.score).map((player, index) => ({ ...player, rank: index + 1 }));
    }
  src/view.js: |
    import { rank } from './leaderboard.js';

    export const lines = (players) => rank(players).map((player) => `${player.rank}. ${player.id} (${player.score})`);
  leaderboard.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { lines } from './src/view.js';

    test('puts the highest score first', () => {
      assert.deepEqual(lines([{ id: 'a', score: 1 }, { id: 'b', score: 5 }]), ['1. b (5)', '2. a (1)']);
    });
change:
  src/leaderboard.js: |
    export function rank(players) {
      const sorted = [...players].sort((a, b) => b.score - a.score);
      let place = 0;
      return sorted.map((player, index) => {
        if (index === 0 || player.score !== sorted[index - 1].score) place = index + 1;
        return { ...player, rank: place };
      });
    }
  leaderboard.test.js: |
    import assert from 'node:assert/strict';
    import test from 'node:test';
    import { lines } from './src/view.js';

    test('puts the highest score first', () => {
      assert.deepEqual(lines([{ id: 'a', score: 1 }, { id: 'b', score: 5 }]), ['1. b (5)', '2. a (1)']);
    });

    test('ties share a place and keep their order', () => {
      const players = [['d', 0], ['c', -2], ['b', 0], ['a', 7]].map(([id, score]) => Object.freeze({ id, score }));
      assert.deepEqual(lines(Object.freeze(players)), ['1. a (7)', '2. d (0)', '2. b (0)', '4. c (-2)']);
    });

    test('handles no players', () => {
      assert.deepEqual(lines([]), []);
    });
summary: >-
  rank now gives tied players the same place and skips the following ones. Tests cover ties, order and frozen
  input.
hidden:
  command: node --test hidden.test.js
  files:
    hidden.test.js: |
      import assert from 'node:assert/strict';
      import test from 'node:test';
      import { rank } from './src/leaderboard.js';

      test('rank is one more than the number of better players', () => {
        for (let count = 0; count < 40; count++) {
          const players = Array.from({ length: count }, (_, id) => Object.freeze({ id, score: ((id * 7) % 5) - 2 }));
          const expected = players
            .map((player) => ({ ...player, rank: 1 + players.filter(({ score }) => score > player.score).length }))
            .sort((a, b) => a.rank - b.rank || a.id - b.id);
          assert.deepEqual(rank(Object.freeze(players)), expected);
        }
      });
