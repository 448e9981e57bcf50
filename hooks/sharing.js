// Agents whose first requests open alike, so that the cache serves all but the first of them.
import { agents } from './agents.js'
import { row } from './steering.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Engine} Engine */

const POLL_MS = 50
const LONGEST_WAIT_MS = 10_000
/** The spawns of agents that are owed an addition. An agent can start before its id is known.
 * @type {Set<Promise<unknown>>} */
const spawns = new Set()

/** A request is in the cache once its response has begun. A slow one is not waited for.
 * @param {Host} $ @param {string} id @param {Engine} engine @param {AbortSignal} signal */
export async function untilCached($, id, engine, signal) {
  const hasBegun = () => [...agents.values()].some(it => it.engine === engine && it.order.id === id && it.hasBegun)
  for (let waited = 0; waited < LONGEST_WAIT_MS; waited += POLL_MS) {
    if (signal.aborted || !engine.underWay.has(id) || hasBegun()) return
    await $.clock.sleep(POLL_MS)
  }
}

/** The user's hooks have seen the whole brief. One that they have reworded stays whole.
 * @param {string} prompt @param {string | undefined} addition */
export function setAside(prompt, addition) {
  return addition && prompt.endsWith(addition) ? { prompt: prompt.slice(0, -addition.length), addition } : { prompt }
}

/** @param {Promise<unknown>} spawn */
export function expect(spawn) {
  const over = spawn.catch(() => {}).finally(() => spawns.delete(over))
  spawns.add(over)
}

/** @param {import('claude-code').On} on */
export function registerSharing(on) {
  // The host puts a row that comes before the first response at the very front, where it would spoil the prefix. So
  // the first step is a harmless tool call, which needs no request, and the addition follows its result.
  on('turn.step', { index: 0 }, async function* ($, e, next) {
    if (e.agentId && !agents.has(e.agentId)) await Promise.all(spawns)
    const agent = agents.get(e.agentId ?? '')
    if (!agent?.addition) return yield* next(e)
    if (!(await $.session.append({ agentId: e.agentId, message: row(agent.addition) })).deny) agent.addition = undefined
    const { name, input } = agent.order.firstCall
    yield { kind: 'tool', index: 0, id: `toolu_${e.agentId}`, name }
    yield { kind: 'input', index: 0, json: JSON.stringify(input) }
    yield { kind: 'stop', stopReason: 'tool_use', usage: null }
    return { turnId: e.turnId, index: 0, answer: '', toolUses: [{ name, input }], stopReason: 'tool_use', usage: null }
  })
}
