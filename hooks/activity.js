// Telling the engine which tool calls may change files, and whose they are, so that it knows who wrote what.
import { ownerOf } from './agents.js'
import { isCheck } from './checks.js'
import { driving, note } from './engine.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */
/** @typedef {import('./engine.js').Engine} Engine */

/** These change no file themselves. The calls of an agent that one of them starts are told of one by one. */
const READ_ONLY = new Set([
  ...['Read', 'Grep', 'Glob', 'LSP', 'WebFetch', 'WebSearch', 'ToolSearch'],
  ...['ListMcpResourcesTool', 'ReadMcpResourceTool', 'ReadMcpResourceDirTool'],
  ...['Agent', 'ListAgents', 'SendMessage', 'SubagentHandback', 'AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'],
  ...['TodoWrite', 'TaskCreate', 'TaskGet', 'TaskList', 'TaskUpdate', 'TaskStop'],
])
const EDITORS = ['Write', 'Edit', 'MultiEdit', 'NotebookEdit']
const SHELLS = ['Bash', 'PowerShell', 'Monitor']
const LONGEST_ABORT_MS = 5000

/** The calls that have started, by id, and the engines that were told.
 * @type {Map<string, { engines: Engine[], message: Order }>} */
const started = new Map()

/** A stopped agent's calls end a moment after TaskStop has answered. @param {Host} $ @param {string[]} orders */
export async function untilCallsEnd($, orders) {
  const isRunning = () => [...started.values()].some(it => orders.includes(it.message.id))
  for (let ms = 0; ms < LONGEST_ABORT_MS && isRunning(); ms += 20) await $.clock.sleep(20)
}

/** The host passes a path on as the model wrote it. @param {Host} $ @param {string} path @param {string} [agentId] */
async function absolute($, path, agentId) {
  if (path.startsWith('/')) return path
  if (path.startsWith('~/')) return `${await $.env.get('HOME')}${path.slice(1)}`
  return `${(await $.agent.list()).find(it => it.id === agentId)?.cwd ?? (await $.session.cwd())}/${path}`
}

/** @param {Host} $ @param {Order} input */
async function describe($, { tool, tool_use_id: call, agentId, file_path, notebook_path, command }) {
  const path = EDITORS.includes(tool) ? await absolute($, file_path ?? notebook_path, agentId) : undefined
  return { op: 'tool', call, tool, path, command: SHELLS.includes(tool) ? command : undefined }
}

/** @param {Order} input */
function summary({ tool, pattern, file_path, filePath, url, query }) {
  return `${tool} ${pattern ?? file_path ?? filePath ?? url ?? query ?? ''}`.trim()
}

/** @param {import('claude-code').On} on */
export function registerActivity(on) {
  // This event comes after the user's hooks and any dialog, with the input as they left it.
  on('tool.run', async ($, e, next) => {
    if (!driving.size || isCheck(e.tool_use_id)) return next(e)
    const [input, owner] = [/** @type {Order} */ (e), await ownerOf($, e.agentId)]
    const id = owner?.order.id ?? null
    if (READ_ONLY.has(input.tool)) {
      if (input.tool !== 'SubagentHandback') owner?.engine.tell({ op: 'doing', id, text: summary(input) })
      return next(e)
    }
    const [engines, message] = [owner ? [owner.engine] : [...driving], { ...(await describe($, input)), id }]
    started.set(e.tool_use_id, { engines, message })
    const background = (SHELLS.includes(input.tool) && input.run_in_background) || input.tool === 'Monitor' || undefined
    await note($, engines, { ...message, background, phase: 'start' }, next.signal)
    return next(e)
  })

  // This one ends after PostToolUse hooks, so a formatter's edit counts as part of the call. The host allows one
  // hook without a matcher for each event, and the guards have that one.
  on('tool.call', { tool: /./ }, async ($, e, next) => {
    /** @type {Order | undefined} */
    let ran
    try {
      return (ran = await next(e))
    } finally {
      const call = started.get(e.tool_use_id)
      started.delete(e.tool_use_id)
      const task = SHELLS.includes(e.tool) && (ran?.result?.backgroundTaskId ?? ran?.result?.taskId)
      const background = task ? true : undefined
      if (call) await note($, call.engines, { ...call.message, background, phase: 'end' }, next.signal)
    }
  })
}
