// The binding between Claude Code and sadd's engine. Each slash command starts `sadd serve`, which sends one JSON
// line for each thing it wants done. Every rule, prompt and parser is on that side.

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {Record<string, any>} Order */
/** @typedef {(message: object) => Promise<void>} Tell */
/** @typedef {{ text: string, note: string, code: number }} Outcome */
/** @typedef {{ order: Order, tell: Tell, text?: string, [said: string]: unknown }} Agent */

const OLDEST_HOST = '2.1.358'
const SKILLS = ['do-in-steps', 'pir2', 'brainstorm', 'retro']
const PROBE = 'sadd only wants to know whether this agent may be launched.'
const HAND_BACK = 'mcp__sadd__hand_back'
/** @type {Record<string, [string, string]>} */
const MARKS = {
  todo: ['○', 'inactive'],
  active: ['●', 'claude'],
  done: ['✓', 'success'],
  failed: ['✗', 'error'],
  skipped: ['-', 'inactive'],
}

let isInteractive = true
/** @type {Order | undefined} */
let board
/** Our agents by id. They stay after they finish, so that a late report is still kept out of the conversation.
 * @type {Map<string, Agent>} */
const agents = new Map()
/** How to end each order that is under way. @type {Map<string, () => Promise<unknown>>} */
const underWay = new Map()
/** @type {((answer: string) => Promise<void>) | undefined} */
let handBack

/** @param {Host} $ */
async function isSupported($) {
  const { version } = await $.session.version()
  return version.localeCompare(OLDEST_HOST, 'en', { numeric: true }) >= 0
}

/** @param {Host} $ */
async function stillRunning($) {
  const ours = (await $.agent.list()).filter(it => it.spawnedBy === 'sadd' && ['running', 'waiting'].includes(it.status))
  return Object.fromEntries(ours.filter(it => !agents.has(it.id)).map(it => [it.description, it.id]))
}

/** Runs one command to its end. @param {Host} $ @param {string} command @param {string} args */
async function serve($, command, args) {
  /** @type {Outcome} */
  const outcome = { text: '', note: '', code: -1 }
  let errors = ''
  try {
    const { token } = await $.process.open({ argv: ['sh', `${$.plugin.root}/helpers/launch`, 'serve'] })
    /** @type {Tell} */
    const tell = message => $.process.send({ token, text: `${JSON.stringify(message, wellFormed)}\n` }).catch(() => {})
    const starts = SKILLS.includes(command) || command === 'resume'
    const usage = starts ? await $.session.usage({ breakdown: 'summary' }) : undefined
    void tell({
      command,
      args,
      interactive: isInteractive,
      conversation: starts ? (await $.session.messages()).slice(-40).map(it => [it.role, it.text]) : [],
      agents: usage?.context.breakdown?.agents.map(it => it.agentType) ?? [],
      running: await stillRunning($),
    })
    // Under `claude -p` this read is also what keeps the command's hook alive.
    for (let piece, unread = ''; !('exit' in (piece = await $.process.read({ token }))); ) {
      if (!('text' in piece)) continue
      if (piece.stream === 'stderr') {
        errors += piece.text
        $.ui.toast(piece.text.trim().slice(0, 80))
        continue
      }
      const lines = (unread + piece.text).split('\n')
      unread = lines.pop() ?? ''
      for (const line of lines) await obey($, JSON.parse(line), tell, outcome)
    }
  } catch (error) {
    errors += String(error)
  }
  if (outcome.code < 0) {
    await Promise.all([...underWay.values()].map(end => end()))
    const text = `sadd could not go on. Any run is safe, and \`/sadd:resume\` continues it.\n\n~~~~\n${errors.slice(-2000)}\n~~~~`
    await obey($, { op: 'show', text }, async () => {}, outcome)
    await obey($, { op: 'progress', rows: [] }, async () => {}, outcome)
    outcome.code = 2
  }
  return outcome
}

/** @param {string} _ @param {unknown} value */
function wellFormed(_, value) {
  return typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\uFFFD') : value
}

/** @param {Host} $ @param {Order} order @param {Tell} tell @param {Outcome} outcome */
async function obey($, order, tell, outcome) {
  if (order.op === 'exit') {
    outcome.code = order.code
  } else if (order.op === 'progress') {
    board = order.rows.length ? order : undefined
    $.ui.invalidate('ui.render')
  } else if (order.op === 'show') {
    outcome.text += `${order.text.trim()}\n\n`
    outcome.note = order.note ?? outcome.note
    if (!isInteractive) return
    await $.session.append({ message: { type: 'system', name: 'sadd.markdown', content: [{ type: 'text', text: order.text }] } })
    if (order.note) await $.session.append({ message: { type: 'user', content: [{ type: 'text', text: order.note }] } })
  } else {
    void carryOut($, order, tell)
      .catch(error => ({ thrown: String(error) }))
      .then(result => result && (underWay.delete(order.id), tell({ id: order.id, ...result })))
  }
}

/** Resolves to the result, or to nothing if an event will bring it.
 * @param {Host} $ @param {Order} order @param {Tell} tell @returns {Promise<object | void>} */
async function carryOut($, order, tell) {
  switch (order.op) {
    case 'agent':
      return launch($, order, tell)
    case 'check':
      return check($, order)
    case 'ask':
      return { answer: await $.ui.ask(order.question, { options: order.options, header: 'sadd' }) }
    case 'readable': {
      const paths = /** @type {string[]} */ (order.paths)
      const verdicts = await Promise.all(paths.map(path => $.tool.check({ tool: 'Read', input: { file_path: path } })))
      return { decisions: verdicts.map(it => it.decision) }
    }
    case 'converse': {
      const { dispose } = await $.tool.register({ name: 'hand_back', isDeferred: false, ...order.tool })
      const end = () => ((handBack = undefined), underWay.delete(order.id), dispose())
      underWay.set(order.id, end)
      handBack = answer => end().then(() => tell({ id: order.id, answer }))
      return void (await $.prompt.submit({ text: order.text }))
    }
    case 'cancel':
      await Promise.all(/** @type {string[]} */ (order.ids).map(id => underWay.get(id)?.()))
      return {}
  }
}

/** @param {Host} $ @param {Order} order @param {Tell} tell @returns {Promise<object | void>} */
async function launch($, order, tell) {
  let agentId = order.agentId
  if (agentId) agents.set(agentId, { order, tell })
  if (!agentId || (order.repair && !(await $.session.send({ to: { agentId }, text: order.repair })).isDelivered)) {
    const { agent: subagentType, prompt, label: description, model } = order
    const deny = await refusal($, order)
    if (deny) return { deny }
    const spawned = await $.agent.spawn({ subagentType, prompt, description, model })
    if (!spawned.agentId) return { deny: spawned.deny ?? 'denied' }
    agents.set((agentId = spawned.agentId), { order, tell })
  }
  underWay.set(order.id, () => $.tool.call({ tool: 'TaskStop', task_id: agentId }).catch(() => {}))
}

/** A mod's own spawn skips the user's Agent rules, so they are asked first. @param {Host} $ @param {Order} order */
async function refusal($, { agent, label, model }) {
  const input = { subagent_type: agent, description: label, model, prompt: PROBE }
  const { decision, reason, rule } = await $.tool.check({ tool: 'Agent', input })
  if (decision === 'deny') return reason ?? 'denied'
  if (decision === 'ask' && rule) {
    const question = `Your rule ${rule} asks first. Launch ${agent} for "${label}"?`
    if ((await $.ui.ask(question, ['Yes', 'No']).catch(() => 'No')) !== 'Yes') return reason ?? 'denied'
  }
  // A rule that names one agent is only applied inside the tool. Our agent.spawn hook ends this call just after that.
  const probed = await $.agent.call({ tool: 'Agent', input })
  const said = probed.deny ?? probed.text ?? ''
  return said.includes('permission rule') ? said : undefined
}

/** Bash's own timeout would move the command to the background and look like success, so ours comes first.
 * @param {Host} $ @param {Order} order */
async function check($, order) {
  const cut = new AbortController()
  const timer = $.clock.after(order.timeoutMs, () => cut.abort())
  const command = (await $.session.cwd()) === order.cwd ? order.command : order.fromElsewhere
  const input = { command, timeout: order.timeoutMs + 5000, description: 'sadd check' }
  const running = $.agent.call({ tool: 'Bash', input }, { signal: cut.signal })
  underWay.set(order.id, () => (cut.abort(), running))
  const ran = await running.finally(() => timer.cancel())
  const backgrounded = /** @type {{ backgroundTaskId?: string } | undefined} */ (ran.result)?.backgroundTaskId
  if (backgrounded) await $.tool.call({ tool: 'TaskStop', task_id: backgrounded })
  return { ...ran, timedOut: cut.signal.aborted }
}

/** In a terminal the command returns at once. Under `claude -p`, returning would end the process.
 * @param {Host} $ @param {string} command @param {string} args @returns {Promise<import('claude-code').CommandRunResult>} */
async function take($, command, args) {
  if (isInteractive) {
    $.clock.after(0, () => serve($, command, args))
    // With no text at all, the host would not echo what the user typed.
    return { text: SKILLS.includes(command) ? 'Starting. Your conversation stays free meanwhile.' : '', isTextDisplayOnly: true }
  }
  const { text, note, code } = await serve($, command, args)
  return { text: text.trim(), isTextDisplayOnly: true, context: note ? [note] : [], exitCode: code }
}

/** @param {string} skill */
function workflowOf(skill) {
  return SKILLS.find(name => skill === `sadd:${name}` || skill === name)
}

/** @param {import('claude-code').On} on */
export function register(on) {
  on('session.start', async ($, e, next) => {
    isInteractive = e.isInteractive
    const started = await next(e)
    if (!(await isSupported($))) return started
    // Skill commands queue behind a busy model, and this one does not.
    await $.command.register({ name: 'sadd', description: 'status or stop, at once', argumentHint: 'status | stop', immediate: true })
    if (Object.keys(await stillRunning($)).length) await take($, 'resume', '')
    return started
  })

  on('command.run', { command: /^sadd(:|$)/ }, async ($, e, next) => {
    if (!(await isSupported($))) return next(e)
    if (e.command === 'sadd') return take($, e.args.trim() === 'stop' ? 'stop' : 'status', '')
    return take($, e.command.slice('sadd:'.length), e.args)
  })

  on('tool.run', { tool: 'Skill' }, async ($, e, next) => {
    const workflow = workflowOf(e.skill)
    if (!workflow || e.agentId || !(await isSupported($))) return next(e)
    const { text } = await take($, workflow, e.args ?? '')
    const said = isInteractive ? 'sadd is running this, and shows the user its progress. Leave the files to it.' : `${text}`
    return { result: { success: true, commandName: e.skill }, context: [said], isEnd: isInteractive }
  })

  on('tool.call', async ($, e, next) => {
    if (e.tool === HAND_BACK && handBack && !e.agentId) {
      const { text } = /** @type {Order} */ (e)
      if (typeof text !== 'string' || !text.trim()) return { deny: 'Give the whole result in `text`.' }
      await handBack(text)
      return { result: 'sadd has it, and carries on by itself. End your turn.' }
    }
    for (const { tools, field, pattern, reason } of agents.get(e.agentId ?? '')?.order.guards ?? []) {
      const value = String(/** @type {Order} */ (e)[field])
      if (tools.includes(e.tool) && new RegExp(pattern).test(value)) return { deny: reason }
    }
    return next(e)
  }).catch(($, e, next) => (next.called || !agents.has(e.agentId ?? '') ? next(e) : { deny: "sadd's guard failed." }))

  // The probe launches nothing, so it needs no dialog. A deny still stands.
  on('tool.check', { tool: 'Agent' }, async ($, e, next) => {
    const verdict = await next(e)
    const isProbe = next.origin.plugin === 'sadd' && e.tool_use_id && /** @type {Order} */ (e.input).prompt === PROBE
    return isProbe && verdict.decision === 'ask' ? { decision: 'allow' } : verdict
  })
  on('agent.spawn', { prompt: PROBE }, () => ({ deny: PROBE }))

  on('agent.report', async ($, e, next) => {
    const agent = agents.get(e.agentId)
    if (!agent) return next(e)
    agent.text = e.text
    const { warning, review } = await next(e)
    Object.assign(agent, { warning, review })
    return { consumed: 'sadd has this report' }
  })

  on('classic.StopFailure', ($, e, next) => {
    const agent = agents.get(e.agent_id ?? '')
    if (agent) Object.assign(agent, { error: e.error, detail: e.last_assistant_message })
    return next(e)
  })

  on('turn.complete', async ($, e, next) => {
    const agent = agents.get(e.agentId ?? '')
    const info = agent && (await $.agent.list()).find(it => it.id === e.agentId)
    // An agent with a background shell completes twice.
    if (agent && info?.status !== 'waiting') {
      const { order, tell, text, ...rest } = agent
      underWay.delete(order.id)
      const figures = { usage: info?.usage, cost: info?.cost?.usd, ms: e.durationMs }
      await tell({ id: order.id, agentId: e.agentId, reason: e.reason, text: e.answer || text || '', ...rest, ...figures })
    }
    return next(e)
  })

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => {
    if (!board) return next(e)
    const { Box, Text } = $.ui.resolve(e)
    const line = (/** @type {import('claude-code').RenderElement[]} */ ...children) => Text({ wrap: 'truncate', children })
    const aside = (/** @type {string} */ text) => Text({ dimColor: true, children: `  ${text}` })
    const rows = /** @type {Order[]} */ (board.rows).map(({ state, label, detail }) => {
      const [mark, color] = MARKS[state] ?? []
      const name = Text({ bold: state === 'active', dimColor: state === 'todo', children: label })
      return line(Text({ color, children: ` ${mark} ` }), name, aside(detail))
    })
    const title = line(Text({ bold: true, color: 'claude', children: board.title }), aside(board.facts))
    return Box({ flexDirection: 'column', marginTop: 1, children: [title, ...rows] })
  })

  on('ui.render', { plugin: 'sadd', component: 'markdown' }, ($, e) => {
    const { Box, Markdown } = $.ui.resolve(e)
    const text = String(e.props.text).replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '')
    return Box({ marginTop: 1, paddingLeft: 2, children: Markdown({ text }) })
  })
}
