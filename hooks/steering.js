// Between a run and the conversation around it: notes for the agents at work, what the model is told, and Esc.
import { agents } from './agents.js'
import { driving } from './engine.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */
/** @typedef {import('./engine.js').Engine} Engine */

const RETRY_MS = 200
/** What each engine wants the model to know, and how to take its tool away again.
 * @type {Map<Engine, { text: string, dispose: () => Promise<void> }>} */
const contexts = new Map()
/** @type {((value?: unknown) => void)[]} */
const waitingForInput = []

/** @param {string} text */
export const row = text => ({ type: /** @type {const} */ ('user'), content: [{ type: 'text', text }] })

/** @param {Host} $ @param {Order} order @param {Engine} engine */
export async function setContext($, { text, tool }, engine) {
  if (!text) return clearContext(engine)
  const dispose = contexts.get(engine)?.dispose ?? (await $.tool.register({ ...tool, name: 'tell' })).dispose
  contexts.set(engine, { text, dispose })
}

/** @param {Engine} engine */
export async function clearContext(engine) {
  await contexts.get(engine)?.dispose()
  contexts.delete(engine)
}

/** A row rides the agent's next request. A message would also wake an agent that has just reported.
 * @param {Host} $ @param {Order} order @param {Engine} engine */
export function deliver($, { ids, text, toConversation }, engine) {
  if (toConversation) void $.session.append({ message: row(text) }).catch(() => {})
  for (const id of ids) void deliverTo($, id, text, engine).catch(() => {})
}

/** The host refuses a row for an agent that has yet to start, as while its launch is at a dialog.
 * @param {Host} $ @param {string} id @param {string} text @param {Engine} engine */
async function deliverTo($, id, text, engine) {
  while (driving.has(engine) && engine.underWay.has(id)) {
    const agentId = [...agents].findLast(([, it]) => it.engine === engine && it.order.id === id)?.[0]
    const added = agentId && (await $.session.append({ agentId, message: row(text) }).catch(() => undefined))
    if (added && !added.deny) return
    await $.clock.sleep(RETRY_MS)
  }
}

export async function untilInput() {
  await new Promise(resolve => waitingForInput.push(resolve))
  return { hasInput: true }
}

export function hearInput() {
  for (const resolve of waitingForInput.splice(0)) resolve()
}

/** @param {import('claude-code').On} on */
export function registerSteering(on) {
  // Beside each prompt, the context is never out of date, outlasts /clear, and costs nothing if the user says nothing.
  on('prompt.submit', async ($, e, next) => {
    const texts = [...contexts.values()].map(it => it.text)
    const entered = await next(texts.length ? { ...e, context: [...(e.context ?? []), ...texts] } : e)
    if (e.origin.kind !== 'plugin' && !entered.drop) hearInput()
    return entered
  })

  on('tool.offer', { tool: /^mcp__sadd__tell$/ }, ($, e, next) => (e.agentId ? { isOffered: false } : next(e)))
}
