// The binding between Claude Code and sadd's engine. Each slash command starts `sadd serve`, which sends one JSON
// line for each thing it wants done. Every rule, prompt and parser is on that side.
import { drawBoard, drawMarkdown } from './draw.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {Record<string, any>} Order */
/**
 * One engine process: what it has shown, its exit code, and how to end each of its orders that is under way.
 * @typedef {{ tell: (message: object) => Promise<void>, underWay: Map<string, () => Promise<unknown>>,
 *   text: string, note?: string, code?: number }} Engine
 */

const OLDEST_HOST = '2.1.358'
const SKILLS = ['do-in-steps', 'pir2', 'brainstorm', 'retro']
const PROBE = 'sadd only wants to know whether this agent may be launched.'
/** Our agents by id. They stay once finished, so that a late report is still kept out of the conversation.
 * One that awaits adoption has an empty order, and keeps its `result` if it finishes meanwhile.
 * @type {Map<string, { order: Order, engine: Engine, heard: Order, result?: object }>} */
const agents = new Map()
/** The checks under way, by their description and by the ids of their calls, since a hook may rewrite all else.
 * `verdict` is the host's on the plain command.
 * @typedef {{ order: Order, cut: AbortController, verdict?: Order, line?: string, ran?: object }} Check
 * @type {Map<string, Check>} */
const checks = new Map()
let isInteractive = true
/** @type {any} */
let board
/** @type {((answer: string) => Promise<void>) | undefined} */
let handBack

/** @param {Host} $ */
async function isSupported($) {
  return (await $.session.version()).version.localeCompare(OLDEST_HOST, 'en', { numeric: true }) >= 0
}

/** The agents of a copy of this module that was reloaded. @param {Host} $ */
async function orphans($) {
  const live = (await $.agent.list()).filter(it => it.spawnedBy === 'sadd' && /running|waiting/.test(it.status))
  return Object.fromEntries(live.filter(it => !agents.get(it.id)?.order.id).map(it => [it.description, it.id]))
}

/** Runs one command to its end. @param {Host} $ @param {string} command @param {string} args */
async function serve($, command, args) {
  /** @type {Engine} */
  const engine = { tell: async () => {}, underWay: new Map(), text: '' }
  let errors = ''
  try {
    const { token } = await $.process.open({ argv: ['sh', `${$.plugin.root}/helpers/launch`, 'serve'] })
    engine.tell = message => $.process.send({ token, text: `${JSON.stringify(message, wellFormed)}\n` }).catch(() => {})
    const installed = (await $.session.usage({ breakdown: 'summary' })).context.breakdown?.agents ?? []
    const conversation = (await $.session.messages()).slice(-40).map(it => [it.role, it.text])
    const running = await orphans($)
    for (const id of Object.values(running)) agents.set(id, agents.get(id) ?? { order: {}, engine, heard: {} })
    void engine.tell({ command, args, isInteractive, conversation, running, agents: installed.map(it => it.agentType) })
    // Under `claude -p`, this read is also what keeps the command's hook alive.
    for (let piece, unread = ''; 'text' in (piece = await $.process.read({ token })); ) {
      if (piece.stream === 'stderr') {
        errors += piece.text
        $.ui.toast(piece.text.trim().slice(0, 80))
        continue
      }
      const lines = (unread + piece.text).split('\n')
      unread = lines.pop() ?? ''
      for (const line of lines) await obey($, JSON.parse(line), engine)
    }
  } catch (error) {
    // This module is being reloaded, and the new copy will adopt its agents.
    if (String(error).endsWith('aborted')) return engine
    errors += String(error)
  }
  await Promise.all([...engine.underWay.values()].map(end => end()))
  if (board?.engine === engine) await obey($, { op: 'progress', rows: [] }, engine)
  const text = `The engine stopped. Any run is safe, and \`/sadd:resume\` continues it.\n\n~~~~\n${errors.slice(-2000)}\n~~~~`
  if (engine.code === undefined) await obey($, { op: 'show', text }, engine)
  return engine
}

/** @param {string} _ @param {unknown} value */
function wellFormed(_, value) {
  return typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\uFFFD') : value
}

/** @param {Host} $ @param {Order} order @param {Engine} engine */
async function obey($, order, engine) {
  if (order.op === 'exit') {
    engine.code = order.code
  } else if (order.op === 'progress') {
    board = order.rows.length ? { ...order, engine } : undefined
    $.ui.invalidate('ui.render')
  } else if (order.op === 'show') {
    Object.assign(engine, { text: `${engine.text}${order.text.trim()}\n\n`, note: order.note ?? engine.note })
    if (!isInteractive) return
    await $.session.append({ message: { type: 'system', name: 'sadd.markdown', content: [{ type: 'text', text: order.text }] } })
    if (order.note) await $.session.append({ message: { type: 'user', content: [{ type: 'text', text: order.note }] } })
  } else {
    void carryOut($, order, engine)
      .catch(error => ({ thrown: String(error) }))
      .then(result => result && finish(order, engine, result))
  }
}

/** @param {Order} order @param {Engine} engine @param {object} result */
function finish({ id }, engine, result) {
  engine.underWay.delete(id)
  return engine.tell({ id, ...result })
}

/** @param {string | undefined} agentId @param {unknown} text @param {unknown} stop */
function hear(agentId, text, stop) {
  const heard = agents.get(agentId ?? '')?.heard
  if (heard) heard.said = [...(heard.said ?? []), { text: String(text ?? ''), stop }]
}

/** Resolves to the result, or to nothing if an event will bring it.
 * @param {Host} $ @param {Order} order @param {Engine} engine @returns {Promise<object | void>} */
async function carryOut($, order, engine) {
  if (order.op === 'agent') return launch($, order, engine)
  if (order.op === 'check') return check($, order, engine)
  if (order.op === 'ask') return { answer: await $.ui.ask(order.question, { options: order.options, header: 'sadd' }) }
  if (order.op === 'cancel') return Promise.all([...order.ids].map(id => engine.underWay.get(id)?.())).then(() => ({}))
  if (order.op === 'readable') {
    const asked = [...order.paths].map(path => $.tool.check({ tool: 'Read', input: { file_path: path } }))
    return { decisions: (await Promise.all(asked)).map(it => it.decision) }
  }
  const { dispose } = await $.tool.register({ ...order.tool, name: 'hand_back', isDeferred: false })
  const end = () => ((handBack = undefined), dispose())
  engine.underWay.set(order.id, end)
  handBack = answer => end().then(() => finish(order, engine, { answer }))
  await $.prompt.submit({ text: order.text })
}

/** @param {Host} $ @param {Order} order @param {Engine} engine @returns {Promise<object | void>} */
async function launch($, order, engine) {
  let { agentId, agent: subagentType, prompt, label: description, model, cwd } = order
  const stop = () => $.tool.call({ tool: 'TaskStop', task_id: agentId }).catch(() => {})
  const orphan = order.repair ? undefined : agents.get(agentId)
  if (agentId) agents.set(agentId, { order, engine, heard: orphan?.heard ?? {} })
  if (orphan?.result) return orphan.result
  if (!agentId || (order.repair && !(await $.session.send({ to: { agentId }, text: order.repair })).isDelivered)) {
    const deny = await refusal($, { subagent_type: subagentType, description, model, prompt: PROBE })
    if (deny) return { deny }
    const spawning = $.agent.spawn({ subagentType, prompt, description, model, cwd })
    engine.underWay.set(order.id, () => spawning.then(stop, () => {}))
    const spawned = await spawning
    if (!(agentId = spawned.agentId)) return { deny: spawned.deny ?? 'denied' }
    agents.set(agentId, { order, engine, heard: {} })
  }
  engine.underWay.set(order.id, stop)
}

/** A mod's own spawn skips the user's Agent rules, so they are asked first. @param {Host} $ @param {Order} input */
async function refusal($, input) {
  const { decision, reason = 'denied', rule } = await $.tool.check({ tool: 'Agent', input })
  if (decision === 'deny') return reason
  const question = `Your rule ${rule} asks first. Launch "${input.description}"?`
  if (decision === 'ask' && rule && (await $.ui.ask(question, ['Yes', 'No']).catch(() => 'No')) !== 'Yes') return reason
  // A rule that names one agent is only applied inside the tool. Our agent.spawn hook ends this call just after that.
  const { deny, text } = await $.agent.call({ tool: 'Agent', input })
  return [deny, text].find(said => said?.includes('permission rule'))
}

/** The user's rules, hooks and dialog decide on the plain command. Our tool.run hook then runs it in its own shell.
 * @param {Host} $ @param {Order} order @param {Engine} engine */
async function check($, order, engine) {
  const isAllowed = async (/** @type {string} */ command) =>
    (await $.tool.check({ tool: 'Bash', input: { command } })).decision === 'allow'
  const isWidened = order.instead && !(await isAllowed(order.command)) && (await isAllowed(order.instead))
  const cut = new AbortController()
  const description = `sadd check ${order.ticket}`
  /** @type {Check} */
  const state = { order, cut }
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
  const timer = $.clock.after(order.timeoutMs, () => late.abort())
  cut.signal.addEventListener('abort', () => late.abort())
  check.line = `${order.opening}'${command.replaceAll("'", `'\\''`)}'${order.closing}`
  const input = { command: check.line, description: `sadd check ${order.ticket}`, timeout: order.timeoutMs + 5000 }
  const ran = await $.agent.call({ tool: 'Bash', input }, { signal: late.signal }).finally(() => timer.cancel())
  const background = /** @type {Order | undefined} */ (ran.result)?.backgroundTaskId
  if (background) await $.tool.call({ tool: 'TaskStop', task_id: background })
  check.ran = { ...ran, timedOut: late.signal.aborted }
}

/** In a terminal the command returns at once. Under `claude -p`, returning would end the process.
 * @param {Host} $ @param {string} command @param {string} args @returns {Promise<import('claude-code').CommandRunResult>} */
async function take($, command, args) {
  if (isInteractive) {
    $.clock.after(0, () => serve($, command, args))
    // With no text at all, the host would not echo what the user typed.
    return { text: SKILLS.includes(command) ? 'Starting. Your conversation stays free.' : '', isTextDisplayOnly: true }
  }
  const { text, note, code = 2 } = await serve($, command, args)
  return { text: text.trim(), isTextDisplayOnly: true, context: note ? [note] : [], exitCode: code }
}

/** @param {import('claude-code').On} on */
export function register(on) {
  on('session.start', async ($, e, next) => {
    isInteractive = e.isInteractive
    const started = await next(e)
    if (!(await isSupported($))) return started
    // Skill commands queue behind a busy model, and this one does not.
    await $.command.register({ name: 'sadd', description: 'At once: status or stop', immediate: true })
    if (Object.keys(await orphans($)).length) await take($, 'resume', '')
    return started
  })

  on('command.run', { command: /^sadd(:|$)/ }, async ($, e, next) => {
    if (!(await isSupported($))) return next(e)
    if (e.command === 'sadd') return take($, e.args.trim() === 'stop' ? 'stop' : 'status', '')
    return take($, e.command.slice('sadd:'.length), e.args)
  })

  on('tool.run', { tool: 'Skill' }, async ($, e, next) => {
    // A bare name is ours unless the user has a skill of exactly that name.
    const isTheirs = SKILLS.includes(e.skill) && (await $.command.list()).some(it => it.name === e.skill)
    const workflow = SKILLS.find(name => e.skill === `sadd:${name}` || (e.skill === name && !isTheirs))
    if (!workflow || e.agentId || !(await isSupported($))) return next(e)
    const { text } = await take($, workflow, e.args ?? '')
    const said = isInteractive ? 'sadd is running this, and shows the user its progress. Leave the files to it.' : `${text}`
    return { result: { success: true, commandName: e.skill }, context: [said], isEnd: isInteractive }
  })

  on('tool.call', async ($, e, next) => {
    const input = /** @type {Order} */ (e)
    if (input.tool === 'mcp__sadd__hand_back' && handBack && !e.agentId) {
      if (typeof input.text !== 'string' || !input.text.trim()) return { deny: 'Give the whole result in `text`.' }
      await handBack(input.text)
      return { result: 'sadd has it, and carries on by itself. End your turn.' }
    }
    const check = next.origin.plugin === 'sadd' && checks.get(input.description)
    if (check) checks.set(input.tool_use_id, check)
    // A SubagentStop hook may turn this call down, and the agent's next answer is then only to the hook.
    if (input.tool === 'SubagentHandback') hear(e.agentId, input.message, 'report')
    for (const { tools, field, pattern, reason } of agents.get(e.agentId ?? '')?.order.guards ?? []) {
      if (tools.includes(e.tool) && new RegExp(pattern).test(String(input[field]))) return { deny: reason }
    }
    return next(e)
  }).catch(($, e, next) => (next.called || !agents.has(e.agentId ?? '') ? next(e) : { deny: "sadd's guard failed." }))

  // The probe launches nothing, so it needs no dialog. A deny still stands.
  on('tool.check', { tool: 'Agent' }, async ($, e, next) => {
    const verdict = await next(e)
    const isProbe = next.origin.plugin === 'sadd' && e.tool_use_id && /** @type {Order} */ (e.input).prompt === PROBE
    return isProbe && verdict.decision === 'ask' ? { decision: 'allow' } : verdict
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
  }).catch(($, e, next) => (next.called ? next(e) : { deny: "sadd's check failed to start." }))
  on('agent.spawn', { prompt: PROBE }, () => ({ deny: PROBE }))

  on('agent.report', async ($, e, next) => {
    const heard = agents.get(e.agentId)?.heard
    if (!heard) return next(e)
    hear(e.agentId, e.text, 'report')
    const { warning, review } = await next(e)
    Object.assign(heard, { warning, review })
    return { consumed: 'sadd has this report' }
  })

  on('classic.StopFailure', ($, e, next) => {
    Object.assign(agents.get(e.agent_id ?? '')?.heard ?? {}, { error: e.error, detail: e.last_assistant_message })
    return next(e)
  })

  // An output limit or a SubagentStop hook makes an agent answer more than once, and the host keeps only the last.
  on('turn.step', async function* ($, e, next) {
    const step = yield* next(e)
    hear(e.agentId, step.answer, step.stopReason)
    return step
  })
  on('turn.complete', async ($, e, next) => {
    const { agentId, reason, answer, durationMs: ms } = e
    const info = agents.has(agentId ?? '') ? (await $.agent.list()).find(it => it.id === agentId) : undefined
    const agent = agents.get(agentId ?? '')
    // An agent with a background shell completes twice.
    if (agent && info?.status !== 'waiting') {
      const result = { ...agent.heard, agentId, reason, ms, answer, usage: info?.usage, cost: info?.cost?.usd }
      if (agent.order.id) await finish(agent.order, agent.engine, result)
      else agent.result = result
    }
    return next(e)
  })

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => (board ? drawBoard($.ui.resolve(e), board) : next(e)))
  on('ui.render', { plugin: 'sadd', component: 'markdown' }, ($, e) => drawMarkdown($.ui.resolve(e), String(e.props.text)))
}
