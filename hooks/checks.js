// Running the engine's checks through the host's Bash tool.
import { note } from './engine.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */
/** @typedef {import('./engine.js').Engine} Engine */

/** The checks under way, by their description and by the ids of their calls, since a hook may rewrite all else.
 * `verdict` is the host's on the plain command.
 * @typedef {{ order: Order, engine: Engine, cut: AbortController, description: string, verdict?: Order,
 *   command?: string, line?: string, startClock?: () => void, ran?: object }} Check
 * @type {Map<string, Check>} */
const checks = new Map()

/** @param {string} call */
export const isCheck = call => checks.has(call)
/** @param {string} call */
export const checkOf = call => checks.get(call)

/** The user's rules, hooks and dialog decide on the plain command. Our tool.run hook then runs it in its own shell.
 * @param {Host} $ @param {Order} order @param {Engine} engine */
export async function check($, order, engine) {
  const isAllowed = async (/** @type {string} */ command) =>
    (await $.tool.check({ tool: 'Bash', input: { command } })).decision === 'allow'
  const isWidened =
    order.instead && !(await isAllowed(order.command)) && (order.isInsteadGranted || (await isAllowed(order.instead)))
  const cut = new AbortController()
  // Runs that go on side by side have the same tickets.
  let description = `sadd check ${order.ticket}`
  while (checks.has(description)) description += '+'
  /** @type {Check} */
  const state = { order, engine, cut, description }
  checks.set(description, state)
  const input = { command: isWidened ? order.instead : order.command, description }
  const running = $.agent.call({ tool: 'Bash', input }, { signal: cut.signal })
  engine.underWay.set(order.id, () => (cut.abort(), running))
  const { deny, text } = await running
  for (const [key, it] of checks) if (it === state) checks.delete(key)
  return state.ran ?? { deny: deny ?? text }
}

/** Bash's own timeout would move the command to the background and look like success, so ours comes first.
 * @param {Host} $ @param {Check} check @param {Order} allowed */
async function runAllowed($, check, { command }) {
  const { order, cut } = check
  const late = new AbortController()
  /** @type {{ cancel: () => void } | undefined} */
  let timer
  check.startClock = () => (timer = $.clock.after(order.timeoutMs, () => late.abort()))
  check.command = command
  cut.signal.addEventListener('abort', () => late.abort())
  check.line = `${order.opening}'${command.replaceAll("'", `'\\''`)}'${order.closing}`
  const input = { command: check.line, description: check.description, timeout: order.timeoutMs + 5000 }
  const ran = await $.agent.call({ tool: 'Bash', input }, { signal: late.signal }).finally(() => timer?.cancel())
  const background = /** @type {Order | undefined} */ (ran.result)?.backgroundTaskId
  if (background) await $.tool.call({ tool: 'TaskStop', task_id: background })
  check.ran = { ...ran, timedOut: late.signal.aborted }
}

/** @param {import('claude-code').On} on */
export function registerChecks(on) {
  on('tool.call', { tool: 'Bash' }, ($, e, next) => {
    const check = next.origin.plugin === 'sadd' && checks.get(e.description ?? '')
    if (check) checks.set(e.tool_use_id, check)
    return next(e)
  })
  // The shell line around an allowed check needs no second yes. A deny stands, and so does any ask that is new.
  on('tool.check', { tool: 'Bash' }, async ($, e, next) => {
    const [verdict, { command }] = [await next(e), /** @type {Order} */ (e.input)]
    const check = checks.get(e.tool_use_id ?? '')
    if (check && !check.line) check.verdict = verdict
    if (!check?.verdict || check.line !== command || verdict.decision !== 'ask') return verdict
    const reasons = /** @type {const} */ (['rule', 'hook', 'setting', 'plugin'])
    return reasons.some(key => verdict[key] && verdict[key] !== check.verdict?.[key]) ? verdict : { decision: 'allow' }
  })
  on('tool.run', { tool: 'Bash' }, async ($, e, next) => {
    const check = checks.get(e.tool_use_id ?? '')
    if (!check || check.line) return next(e)
    await runAllowed($, check, e)
    return { result: { stdout: '', stderr: '', interrupted: false } }
  }).catch(($, e, next) => {
    const check = checks.get(e.tool_use_id ?? '')
    return next.called || !check ? next(e) : { deny: check.engine.words.checkFailed }
  })
  // The line around the command may meet a dialog of its own. Neither that nor the engine's wait uses up the timeout.
  on('tool.run', { tool: 'Bash' }, async ($, e, next) => {
    const check = checks.get(e.tool_use_id)
    if (!check?.line) return next(e)
    const { order, engine, command } = check
    const message = { op: 'tool', id: order.id, call: e.tool_use_id, tool: 'Bash', command, phase: 'start' }
    await note($, [engine], message, next.signal).finally(check.startClock)
    return next(e)
  })
}
