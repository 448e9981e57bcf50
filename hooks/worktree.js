// A worktree lies outside the project, where none of the user's rules reach. So a call on one of its files gets the
// verdict that the same call would get in the user's own tree.
import { ownerOf } from './agents.js'
import { isOnlyTheMode, permissionMode } from './grant.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */

const TOOLS = /^(Bash|Read|Edit|Write|NotebookEdit|Grep|Glob)$/

/** @param {Host} $ @param {Order} order @param {string} tool @param {Order} given */
function verdictAtHome($, { twin }, tool, given) {
  const [worktree, home] = twin.map((/** @type {string} */ it) => JSON.stringify(it).slice(1, -1))
  const input = JSON.parse(JSON.stringify(given).replaceAll(worktree, () => home))
  // The conversation may have no search tools to ask about, and Read rules are what decide them.
  const isSearch = tool === 'Grep' || tool === 'Glob'
  return $.tool.check(isSearch ? { tool: 'Read', input: { file_path: input.path ?? twin[1] } } : { tool, input })
}

/** A link that only the worktree has may lead anywhere. @param {Host} $ @param {Order} order @param {string} path */
async function isInWorktree($, { twin, cwd }, path) {
  if (path.split('/').includes('..')) return false
  for (let place = path.startsWith('/') ? path : `${cwd}/${path}`; place; place = place.replace(/\/[^/]*$/, '')) {
    const found = await $.fs.stat(place, { resolve: true }).catch(() => undefined)
    if (found) return `${found.realPath}/`.startsWith(`${twin[0]}/`)
  }
  return false
}

/** @param {import('claude-code').On} on */
export function registerWorktree(on) {
  on('tool.check', { tool: TOOLS }, async ($, e, next) => {
    const [verdict, owner] = [await next(e), await ownerOf($, e.agentId)]
    if (!owner?.order.twin || verdict.decision === 'deny') return verdict
    const atHome = await verdictAtHome($, owner.order, e.tool, /** @type {Order} */ (e.input))
    if (atHome.decision === 'deny' || (atHome.decision === 'ask' && atHome.rule)) return atHome
    const { file_path, notebook_path, path } = /** @type {Order} */ (e.input)
    const file = file_path ?? notebook_path ?? path
    if (!isOnlyTheMode(verdict) || (file && !(await isInWorktree($, owner.order, file)))) return verdict
    // At home, auto mode lets an ordinary edit through without its classifier.
    const isOrdinaryEdit = /Edit|Write/.test(e.tool) && atHome.reason?.endsWith("but you haven't granted it yet.")
    return isOrdinaryEdit && (await permissionMode($)) === 'auto' ? { decision: 'allow' } : atHome
  }).catch(($, e, next) => (next.called && !e.agentId ? next(e) : { decision: 'deny', reason: "sadd's guard failed." }))

  // At home a search leaves out the files that a rule denies. Here it has to be told which those are.
  on('tool.call', { tool: /^Grep$/ }, async ($, e, next) => {
    const order = (await ownerOf($, e.agentId))?.order
    if (!order?.twin) return next(e)
    const search = /** @type {Order} */ (e)
    const listed = await next(/** @type {any} */ ({ ...search, output_mode: 'files_with_matches', head_limit: 0, offset: 0 }))
    const hidden = []
    for (const name of /** @type {Order | undefined} */ (listed.result)?.filenames ?? []) {
      const file_path = name.startsWith('/') ? name : `${order.cwd}/${name}`
      if ((await verdictAtHome($, order, 'Read', { file_path })).decision !== 'deny') continue
      hidden.push(`!**/${file_path.replace(`${order.twin[0]}/`, '').replace(/[\s,{}[\]\\]/g, '?')}`)
    }
    return next(hidden.length ? /** @type {any} */ ({ ...search, glob: [search.glob ?? '', ...hidden].join(' ') }) : e)
  }).catch(($, e, next) => (e.agentId ? { deny: "sadd's guard failed." } : next(e)))
}
