// Starting an agent, or giving an earlier one more work. Each is one real tool call, as the model's own would be,
// because `$.agent.spawn` skips the user's hooks and rules, and `$.session.send` skips a hook's `ask`.
import { adopt, agents, stop } from './agents.js'
import { isOnlyTheMode } from './grant.js'
import { expect, setAside, untilCached } from './sharing.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */
/** @typedef {import('./engine.js').Engine} Engine */
/**
 * `call` is the id of the tool call under way, which is all that a hook cannot rewrite.
 * @typedef {{ order: Order, engine: Engine, signal: AbortSignal, call?: string, agentId?: string }} Launch
 */

const TOOLS = /^(Agent|SendMessage)$/
/** @type {Set<Launch>} */
const launches = new Set()
/** The host does not tell a caller its call's id. So calls set out one at a time, and our tool.call hook takes the id.
 * @type {((call: string) => void) | undefined} */
let takeId
let idTaken = Promise.resolve()

/** @param {string | undefined} call */
const launchOf = call => [...launches].find(it => call && it.call === call)

/** Resolves to the result, or to nothing if the agent's last turn will bring it.
 * @param {Host} $ @param {Order} order @param {Engine} engine @returns {Promise<object | void>} */
export async function launch($, order, engine) {
  if (order.agentId && !order.message) return adopt($, order, engine)
  const cut = new AbortController()
  /** @type {Launch} */
  const state = { order, engine, signal: cut.signal }
  launches.add(state)
  const starting = start($, state).finally(() => launches.delete(state))
  engine.underWay.set(order.id, async () => {
    cut.abort()
    await starting.catch(() => {})
    if (state.agentId) await stop($, state.agentId)
  })
  return starting
}

/** An agent that may not be resumed, or cannot be, gives way to a new one. @param {Host} $ @param {Launch} state */
async function start($, state) {
  const { agentId, message, follows, agent, label, model, prompt } = state.order
  if (follows) await untilCached($, follows, state.engine, state.signal)
  if (message) await call($, state, 'SendMessage', { to: agentId, summary: label, message }).catch(() => {})
  if (state.agentId) return
  const { deny, text } = await call($, state, 'Agent', { subagent_type: agent, description: label, model, prompt })
  if (!state.agentId) return { deny: deny ?? text ?? state.engine.words.noAgent }
}

/** @param {Host} $ @param {Launch} state @param {string} tool @param {Order} input @returns {Promise<Order>} */
function call($, state, tool, input) {
  return new Promise((resolve, reject) => {
    idTaken = idTaken.then(async () => {
      const id = new Promise(take => (takeId = take))
      const calling = $.agent.call({ tool, input }, { signal: state.signal }).then(resolve, reject)
      state.call = await Promise.race([id, calling])
      takeId = undefined
    })
  })
}

/** @param {import('claude-code').On} on */
export function registerLaunching(on) {
  on('tool.call', { tool: TOOLS }, ($, e, next) => {
    if (next.origin.plugin === 'sadd' && !e.agentId) takeId?.(e.tool_use_id)
    return next(e)
  })

  // Auto and plan modes want their classifier's view of every launch. The user has asked for these, and the agent's
  // own calls are still judged. A deny stands, and so does an ask from a rule, a hook, a setting or another plugin.
  on('tool.check', { tool: TOOLS }, async ($, e, next) => {
    const verdict = await next(e)
    return isOnlyTheMode(verdict) && launchOf(e.tool_use_id) ? { decision: 'allow' } : verdict
  })

  on('tool.run', { tool: TOOLS }, ($, e, next) => {
    const [state, { isolation, to }] = [launchOf(e.tool_use_id), /** @type {Order} */ (e)]
    if (!state) return next(e)
    const { isolated, redirected } = state.engine.words
    if (isolation) return { deny: isolated.replace('{isolation}', () => isolation) }
    if (to && to !== state.order.agentId) return { deny: redirected }
    return next(e)
  })

  on('agent.spawn', async ($, e, next) => {
    const state = launchOf(e.tool_use_id)
    if (!state) {
      // Such as one that was still at its dialog when this module was reloaded.
      const isStray = next.origin.plugin === 'sadd' && !e.parentAgentId && !e.resume
      return isStray ? { deny: 'sadd no longer waits for this agent.' } : next(e)
    }
    if (e.isTeammate) return { deny: state.engine.words.teammate }
    const { order, engine } = state
    // Given a `cwd`, the host refuses an agent with `isolation: worktree` before it makes a branch.
    // The description is how a reloaded mod knows the agent.
    const { prompt, addition } = setAside(e.prompt, order.addition)
    const spawning = next(e.resume ? e : { ...e, prompt, cwd: order.cwd, description: order.label, background: true })
    const known = spawning.then(spawned => {
      if ((state.agentId = spawned.agentId)) agents.set(state.agentId, { order, engine, heard: {}, addition })
      return spawned
    })
    if (addition) expect(known)
    return known
  }).catch(($, e, next) => {
    const state = launchOf(e.tool_use_id)
    return next.called || !state ? next(e) : { deny: state.engine.words.launchFailed }
  })
}
