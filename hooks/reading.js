// Whether the user's rules and hooks would let a file be read, before a brief quotes it.

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */

const WOULD_READ = 'sadd only wanted to know whether it may read '
/** The ids of our own Read calls. @type {Set<string>} */
const probes = new Set()

/** Only a real call meets the user's hooks. It is stopped once they have had their say, and before any dialog.
 * @param {Host} $ @param {string} path */
export async function readability($, path) {
  const call = { tool: 'Read', input: { file_path: path } }
  const { decision } = await $.tool.check(call)
  if (decision !== 'allow') return decision
  const { deny, text } = await $.agent.call(call).catch(error => ({ deny: String(error), text: '' }))
  const said = deny ?? text ?? ''
  return said.endsWith(`${WOULD_READ}${path}.`) ? 'allow' : /PreToolUse|\bhook\b/.test(said) ? 'deny' : 'ask'
}

/** @param {import('claude-code').On} on */
export function registerReading(on) {
  on('tool.call', { tool: 'Read' }, async ($, e, next) => {
    if (next.origin.plugin !== 'sadd' || e.agentId) return next(e)
    probes.add(e.tool_use_id)
    return next(e).finally(() => probes.delete(e.tool_use_id))
  })
  on('tool.check', { tool: 'Read' }, async ($, e, next) => {
    const verdict = await next(e)
    const isAsked = probes.has(e.tool_use_id ?? '') && verdict.decision === 'ask'
    return isAsked ? { decision: 'deny', reason: 'The user would be asked.' } : verdict
  })
  on('tool.run', { tool: 'Read' }, ($, e, next) =>
    probes.has(e.tool_use_id) ? { deny: `${WOULD_READ}${/** @type {Order} */ (e).file_path}.` } : next(e),
  )
}
