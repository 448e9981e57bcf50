// A worktree lies outside the project, where none of the user's rules reach. So a call on one of its files gets the
// verdict that the same call would get in the user's own tree.
import { ownerOf } from './agents.js'

/** @param {import('claude-code').On} on */
export function registerWorktree(on) {
  on('tool.check', { tool: /./ }, async ($, e, next) => {
    const [verdict, owner] = [await next(e), await ownerOf($, e.agentId)]
    if (!owner?.order.twin || verdict.decision === 'deny') return verdict
    const [worktree, home] = owner.order.twin.map((/** @type {string} */ it) => JSON.stringify(it).slice(1, -1))
    const input = JSON.parse(JSON.stringify(e.input).replaceAll(worktree, () => home))
    const atHome = await $.tool.check({ tool: e.tool, input })
    if (atHome.decision === 'deny' || (atHome.decision === 'ask' && atHome.rule)) return atHome
    const isOnlyThePlace = verdict.decision === 'ask' && !(verdict.rule || verdict.hook || verdict.setting || verdict.plugin)
    return isOnlyThePlace && atHome.decision === 'allow' ? atHome : verdict
  }).catch(($, e, next) => (next.called && !e.agentId ? next(e) : { decision: 'deny', reason: "sadd's guard failed." }))
}
