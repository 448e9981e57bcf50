// The agents that we launched: whose they are, what they may not do, and what they report.
import { driving, finish, waitInHook } from './engine.js'
import { denies } from './guard.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */
/** @typedef {import('./engine.js').Engine} Engine */

/** Our agents by id. They stay once finished, so that a late report is still kept out of the conversation.
 * One that awaits adoption has an empty order, and keeps its `result` if it finishes meanwhile.
 * @type {Map<string, { order: Order, engine: Engine, heard: Order, result?: object, addition?: string,
 *   hasBegun?: boolean, adopted?: Promise<unknown>, onAdopted?: (value?: unknown) => void }>} */
export const agents = new Map()

/** The agents of a copy of this module that was reloaded. @param {Host} $ */
export async function orphans($) {
  const ours = (await $.agent.list()).filter(it => it.spawnedBy === 'sadd' && !it.parentId)
  return ours.filter(it => /running|waiting/.test(it.status) && !agents.has(it.id))
}

/** Returns the orphans' ids by their labels. Those that the engine never asks for are stopped when it ends.
 * @param {Host} $ @param {Engine} engine */
export async function offerOrphans($, engine) {
  const found = await orphans($)
  for (const { id } of found) {
    let onAdopted
    const adopted = new Promise(resolve => (onAdopted = resolve))
    agents.set(id, { order: {}, engine, heard: {}, adopted, onAdopted })
    engine.underWay.set(id, () => stop($, id))
  }
  return Object.fromEntries(found.map(it => [it.description, it.id]))
}

/** @param {Host} $ @param {Order} order @param {Engine} engine */
export function adopt($, order, engine) {
  const orphan = agents.get(order.agentId)
  agents.set(order.agentId, { order, engine, heard: orphan?.heard ?? {} })
  engine.underWay.delete(order.agentId)
  engine.underWay.set(order.id, () => stop($, order.agentId))
  orphan?.onAdopted?.()
  return orphan?.result
}

/** Our agent that this one is, or descends from, as through a skill that forks.
 * @param {Host} $ @param {string | undefined} id */
async function ancestorOf($, id) {
  const listed = id && agents.size && !agents.has(id) ? await $.agent.list() : []
  while (id && !agents.has(id)) id = listed.find(it => it.id === id)?.parentId
  return id ?? ''
}

/** The agent of a run under way that a call belongs to. Its background shell may wake it after it has reported.
 * @param {Host} $ @param {string | undefined} agentId */
export async function ownerOf($, agentId) {
  const agent = agents.get(await ancestorOf($, agentId))
  return agent?.order.id && driving.has(agent.engine) ? agent : undefined
}

/** @param {Host} $ @param {string} agentId */
export function stop($, agentId) {
  return $.tool.call({ tool: 'TaskStop', task_id: agentId }).catch(() => {})
}

/** What the agents for these orders have used so far. @param {Host} $ @param {string[]} ids @param {Engine} engine */
export async function usageOf($, ids, engine) {
  return (await $.agent.list()).flatMap(({ id: agentId, usage, cost }) => {
    const agent = agents.get(agentId)
    const isWanted = agent?.engine === engine && ids.includes(agent.order.id)
    return isWanted ? [{ id: agent.order.id, agentId, reason: 'aborted', usage, cost: cost?.usd }] : []
  })
}

/** @param {string | undefined} agentId @param {unknown} text @param {unknown} stop */
function hear(agentId, text, stop) {
  const heard = agents.get(agentId ?? '')?.heard
  if (heard) heard.said = [...(heard.said ?? []), { text: String(text ?? ''), stop }]
}

/** @param {import('claude-code').On} on */
export function registerAgents(on) {
  on('tool.call', async ($, e, next) => {
    const input = /** @type {Order} */ (e)
    // A SubagentStop hook may turn this call down, and the agent's next answer is then only to the hook.
    if (input.tool === 'SubagentHandback') hear(e.agentId, input.message, 'report')
    const id = await ancestorOf($, e.agentId)
    // An orphan has no guards, and no order to its name, until it is adopted.
    const adopted = agents.get(id)?.adopted
    if (adopted) await waitInHook($, adopted, next.signal)
    for (const guard of agents.get(id)?.order.guards ?? []) if (denies(guard, input)) return { deny: guard.reason }
    return next(e)
  }).catch(($, e, next) => (next.called || !agents.has(e.agentId ?? '') ? next(e) : { deny: "sadd's guard failed." }))

  on('agent.report', async ($, e, next) => {
    const heard = agents.get(e.agentId)?.heard
    if (!heard) return next(e)
    hear(e.agentId, e.text, 'report')
    const { warning, review } = await next(e)
    Object.assign(heard, { warning, review })
    return { consumed: 'sadd has this report' }
  })

  on('prompt.attachment', ($, e, next) => {
    const unwanted = agents.get(e.agentId ?? '')?.order.unwanted ?? []
    const isUnwanted = e.origin.kind === 'engine' && [...unwanted].some(it => new RegExp(it).test(e.text))
    return isUnwanted ? { text: null } : next(e)
  })

  on('classic.StopFailure', ($, e, next) => {
    Object.assign(agents.get(e.agent_id ?? '')?.heard ?? {}, { error: e.error, detail: e.last_assistant_message })
    return next(e)
  })

  // An output limit or a SubagentStop hook makes an agent answer more than once, and the host keeps only the last.
  on('turn.step', async function* ($, e, next) {
    if (!e.agentId) return yield* next(e)
    const stream = next(e)
    const first = await stream.next()
    Object.assign(agents.get(e.agentId) ?? {}, { hasBegun: true })
    if (!first.done) yield first.value
    const step = first.done ? first.value : yield* stream
    hear(e.agentId, step.answer, step.stopReason)
    if (step.usage) Object.assign(agents.get(e.agentId ?? '')?.heard ?? {}, { model: step.usage.model })
    return step
  })
  on('turn.complete', async ($, e, next) => {
    const { agentId, reason, answer, durationMs: ms } = e
    const info = agents.has(agentId ?? '') ? (await $.agent.list()).find(it => it.id === agentId) : undefined
    const agent = agents.get(agentId ?? '')
    // An agent that leaves a background shell is not waited for: the shell may never end, and under `claude -p` the
    // host does not wake the agent when it does.
    if (agent) {
      const limits = reason === 'error' ? (await $.session.usage()).rateLimits : undefined
      const more = { usage: info?.usage, cost: info?.cost?.usd, limits, refusal: e.reason === 'refusal' && e.refusal }
      // One that never got the rest of its brief has done another's work.
      const result = { ...agent.heard, agentId, reason: agent.addition ? 'error' : reason, ms, answer, ...more }
      if (!agent.order.id) agent.result ??= result
      else if (agent.engine.underWay.has(agent.order.id)) finish(agent.order, agent.engine, result)
    }
    return next(e)
  })
}
