// Answering a permission dialog about one of a run's calls, where the engine says that the user has decided already.
import { ownerOf } from './agents.js'
import { checkOf } from './checks.js'
import { driving, note } from './engine.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */

const TOOLS = /^(Bash|Edit|Write|Read|Grep|Glob)$/
/** The engine's answers, by call. @type {Map<string, Order>} */
const answers = new Map()
/** The same by what is called, since a dialog's event does not say which call it is about. @type {Map<string, Order>} */
const decisions = new Map()

/** @param {string | undefined} agentId @param {string} tool @param {unknown} input */
const keyOf = (agentId, tool, input) => JSON.stringify([agentId ?? '', tool, input])

/** Whether the host asks, and no rule, hook, setting or plugin is why. @param {Order} verdict */
export function isOnlyTheMode({ decision, rule, hook, setting, plugin }) {
  return decision === 'ask' && !(rule || hook || setting || plugin)
}

/** @param {Host} $ */
export async function permissionMode($) {
  return (await $.state.get({ plugin: 'engine', key: 'mode' })).value ?? ''
}

/** What the host would say to these calls. @param {Host} $ @param {Order} order */
export async function permissions($, { calls }) {
  const verdicts = await Promise.all([...calls].map(call => $.tool.check(call)))
  const givenSettings = Object.keys(await $.settings.read({ source: 'flag' }))
  return { mode: await permissionMode($), verdicts, givenSettings }
}

/** @param {Order} answer */
export function hearDecision({ call, decision }) {
  if (decision?.behavior) answers.set(call, decision)
}

/** @param {import('claude-code').On} on */
export function registerGrant(on) {
  // Only this event says why the host asks. To allow here would skip the user's PermissionRequest hooks.
  on('tool.check', { tool: TOOLS }, async ($, e, next) => {
    const verdict = await next(e)
    const [call, key] = [e.tool_use_id, keyOf(e.agentId, e.tool, e.input)]
    if (!call || !driving.size || verdict.decision !== 'ask') return verdict
    decisions.delete(key)
    const owner = checkOf(call) ?? (await ownerOf($, e.agentId))
    if (!owner) return verdict
    const asked = { op: 'permit', phase: 'permit', id: owner.order.id, call, tool: e.tool, input: e.input, verdict }
    await note($, [owner.engine], { ...asked, mode: await permissionMode($) }, next.signal)
    const decision = answers.get(call)
    answers.delete(call)
    if (decision) decisions.set(key, decision)
    return verdict
  })

  on('classic.PermissionRequest', async ($, e, next) => {
    const key = keyOf(e.agent_id, e.tool_name, e.tool_input)
    const decision = /** @type {import('claude-code').PermissionRequestDecision | undefined} */ (decisions.get(key))
    decisions.delete(key)
    const theirs = await next(e)
    if (!decision || theirs.decision || !driving.size) return theirs
    // For a command that touches a protected path, the host suggests no rule, because none would let it through.
    const kinds = (e.permission_suggestions ?? []).map(it => it.type)
    const isSettledByARule = kinds.length && kinds.every(kind => kind === 'addRules')
    return e.tool_name !== 'Bash' || isSettledByARule ? { ...theirs, decision } : theirs
  })
}

export function forgetDecisions() {
  if (!driving.size) decisions.clear()
}
