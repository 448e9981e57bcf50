// What the project has installed, and lending it to the roles for as long as a run lasts.
import { driving } from './engine.js'

/** @typedef {import('claude-code').EngineInterface} Host */

/** @param {Host} $ */
export async function whatIsInstalled($) {
  const found = (await $.session.usage({ breakdown: 'summary' })).context.breakdown
  const skills = found?.skills?.skillFrontmatter.map(it => [it.source, it.pluginName ?? ''])
  const installed = { skills, mcp_tools: found?.mcpTools.map(it => it.name) }
  return { agents: found?.agents.map(it => it.agentType) ?? [], installed }
}

/** An agent keeps its name, so the user's rules on it still hold.
 * @param {Host} $ @param {import('./engine.js').Order} order @param {import('./engine.js').Engine} engine */
export async function equip($, order, engine) {
  for (const agent of order.agents) {
    const { dispose } = await $.agent.register(agent)
    engine.underWay.set(`agent ${agent.name}`, async () => driving.size || dispose())
  }
  return {}
}
