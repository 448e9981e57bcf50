// The binding between Claude Code and sadd's engine. Each slash command starts `sadd serve`, which sends one JSON
// line for each thing it wants done. Every rule, prompt and parser is on that side.
import { registerActivity, untilCallsEnd } from './activity.js'
import { offerOrphans, orphans, registerAgents, usageOf } from './agents.js'
import { check, registerChecks } from './checks.js'
import { drawBoards, drawMarkdown } from './draw.js'
import { driving, finish, newEngine, noted, release, sendAll } from './engine.js'
import { forgetDecisions, hearDecision, isOnlyTheMode, permissionMode, permissions, registerGrant } from './grant.js'
import { launch, registerLaunching } from './launching.js'
import { readability, registerReading } from './reading.js'
import { registerSharing } from './sharing.js'
import { clearContext, deliver, hearInput, registerSteering, setContext, untilInput } from './steering.js'
import { equip, whatIsInstalled } from './tools.js'
import { registerWorktree } from './worktree.js'

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {import('./engine.js').Order} Order */
/** @typedef {import('./engine.js').Engine} Engine */

const OLDEST_HOST = '2.1.358'
const SKILLS = ['do-in-steps', 'pir2', 'review', 'brainstorm', 'retro']
/** For an engine that never got as far as a run. */
const ENGINE_STOPPED = 'The engine stopped. Any run is safe, and `/sadd:resume` continues it.'
let isInteractive = true
/** The live list of each engine that has one. @type {Map<Engine, any>} */
const boards = new Map()
/** The ids of the runs that this conversation has driven. @type {Set<string>} */
const driven = new Set()
/** @type {((answer: string) => Promise<void>) | undefined} */
let handBack

/** @param {Host} $ */
async function isSupported($) {
  return (await $.session.version()).version.localeCompare(OLDEST_HOST, 'en', { numeric: true }) >= 0
}

/** Runs one command to its end. @param {Host} $ @param {string} command @param {string} args */
async function serve($, command, args) {
  const engine = newEngine()
  let errors = ''
  try {
    const running = command === 'resume' ? await offerOrphans($, engine) : {}
    const { token } = await $.process.open({ argv: ['sh', `${$.plugin.root}/helpers/launch`, 'serve'] })
    const installed = await whatIsInstalled($)
    const conversation = (await $.session.messages()).slice(-40).map(it => [it.role, it.text])
    const [session, mode] = [await $.session.id(), await permissionMode($)]
    engine.outbox.unshift({ command, args, isInteractive, conversation, running, ...installed, session, mode, driven: [...driven] })
    void sendAll($, token, engine)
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
  } finally {
    release(engine)
    forgetDecisions()
  }
  await clearContext(engine)
  await Promise.all([...engine.underWay.values()].map(end => end()))
  setBoard($, engine, undefined)
  const text = `${engine.words.engineStopped ?? ENGINE_STOPPED}\n\n~~~~\n${errors.slice(-2000)}\n~~~~`
  if (engine.code === undefined) await obey($, { op: 'show', text }, engine)
  return engine
}

/** @param {Host} $ @param {Engine} engine @param {Order | undefined} shown */
function setBoard($, engine, shown) {
  if (shown) boards.set(engine, shown)
  else boards.delete(engine)
  $.ui.invalidate('ui.render')
}

/** @param {Host} $ @param {Order} order @param {Engine} engine */
async function obey($, order, engine) {
  if (order.op === 'exit') {
    engine.code = order.code
  } else if (order.op === 'words') {
    engine.words = order.words
  } else if (order.op === 'notify') {
    void $.ui.notify(order.text, { title: 'sadd' }).catch(() => {})
  } else if (order.op === 'noted') {
    hearDecision(order)
    noted(engine, order)
  } else if (order.op === 'context') {
    await setContext($, order, engine)
  } else if (order.op === 'tell') {
    deliver($, order, engine)
  } else if (order.op === 'progress') {
    // Only an engine that drives a run sends this, and does so before its first order.
    driving.add(engine)
    driven.add(order.run)
    setBoard($, engine, order.rows.length ? order : undefined)
  } else if (order.op === 'show') {
    Object.assign(engine, { text: `${engine.text}${order.text.trim()}\n\n`, note: order.note ?? engine.note })
    if (!isInteractive) return
    if (order.text) await $.session.append({ message: { type: 'system', name: 'sadd.markdown', content: [{ type: 'text', text: order.text }] } })
    if (order.note) await $.session.append({ message: { type: 'user', content: [{ type: 'text', text: order.note }] } })
  } else {
    void carryOut($, order, engine)
      .catch(error => ({ thrown: String(error) }))
      .then(result => result && finish(order, engine, result))
  }
}

/** Resolves to the result, or to nothing if an event will bring it.
 * @param {Host} $ @param {Order} order @param {Engine} engine @returns {Promise<object | void>} */
async function carryOut($, order, engine) {
  if (order.op === 'agent') return launch($, order, engine)
  if (order.op === 'check') return check($, order, engine)
  if (order.op === 'equip') return equip($, order, engine)
  if (order.op === 'ask') return { answer: await $.ui.ask(order.question, { options: order.options, header: 'sadd' }) }
  if (order.op === 'wait') return untilInput()
  if (order.op === 'permissions') return permissions($, order)
  if (order.op === 'cancel') {
    await Promise.all([...order.ids].map(id => engine.underWay.get(id)?.()))
    await untilCallsEnd($, order.ids)
    return { stopped: await usageOf($, order.ids, engine) }
  }
  if (order.op === 'readable') return { decisions: await Promise.all([...order.paths].map(it => readability($, it))) }
  const { dispose } = await $.tool.register({ ...order.tool, name: 'hand_back', isDeferred: false })
  const end = () => ((handBack = undefined), dispose())
  engine.underWay.set(order.id, end)
  handBack = answer => end().then(() => finish(order, engine, { answer }))
  const { drop } = await $.prompt.submit({ text: order.text })
  if (drop) return end().then(() => ({ deny: drop }))
}

/** In a terminal the command returns at once. Under `claude -p`, returning would end the process.
 * @param {Host} $ @param {string} command @param {string} args @returns {Promise<import('claude-code').CommandRunResult>} */
async function take($, command, args) {
  if (isInteractive) {
    if (command !== 'stop') $.clock.after(0, hearInput)
    $.clock.after(0, () => serve($, command, args))
    // With no text at all, the host would not echo what the user typed.
    return { text: '', isTextDisplayOnly: true }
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
    await $.command.register({ name: 'sadd', description: 'At once: status, stop, resume, or tell TEXT', immediate: true })
    if ((await orphans($)).length) await take($, 'resume', '')
    return started
  })

  on('command.run', { command: /^sadd(:|$)/ }, async ($, e, next) => {
    // A handoff is written from the conversation, so that skill is left to its model.
    if (e.command === 'sadd:handoff' || !(await isSupported($))) return next(e)
    if (e.command !== 'sadd') return take($, e.command.slice('sadd:'.length), e.args)
    const [, command = 'status', args = e.args] = /^\s*(status|stop|tell|resume|runs)(?:\s+|$)(.*)/s.exec(e.args) ?? []
    return take($, command, args)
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

  // These two need no dialog of the mode's. They are answered only once the user's rules and hooks have had their say.
  on('tool.check', { tool: /^mcp__sadd__(hand_back|tell)$/ }, async ($, e, next) => {
    const verdict = await next(e)
    return isOnlyTheMode(verdict) ? { decision: 'allow' } : verdict
  })

  on('tool.run', { tool: /^mcp__sadd__hand_back$/ }, async ($, e, next) => {
    const { text } = /** @type {Order} */ (e)
    if (!handBack || e.agentId) return next(e)
    if (typeof text !== 'string' || !text.trim()) return { deny: 'Give the whole result in `text`.' }
    await handBack(text)
    return { result: 'sadd has it, and carries on by itself. End your turn.' }
  })

  on('tool.run', { tool: /^mcp__sadd__tell$/ }, async ($, e) => {
    if (e.agentId) return { deny: "Only the user's own conversation can pass on a note." }
    const { text } = /** @type {Order} */ (e)
    const said = await serve($, 'pass-on', typeof text === 'string' ? text : '')
    return said.code === 0 ? { result: said.text } : { deny: said.text }
  })

  registerGrant(on)
  registerSteering(on)
  registerAgents(on)
  registerLaunching(on)
  registerSharing(on)
  registerReading(on)
  registerChecks(on)
  registerActivity(on)
  registerWorktree(on)

  on('ui.render', { component: 'AbovePrompt' }, ($, e, next) => (boards.size ? drawBoards($.ui.resolve(e), [...boards.values()]) : next(e)))
  on('ui.render', { plugin: 'sadd', component: 'markdown' }, ($, e) => drawMarkdown($.ui.resolve(e), String(e.props.text)))
}
