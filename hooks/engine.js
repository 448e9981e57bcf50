// One `sadd serve` process, as the mod sees it.

/** @typedef {import('claude-code').EngineInterface} Host */
/** @typedef {Record<string, any>} Order */
/**
 * What it has shown, its exit code, how to end each of its orders that is under way, and who waits for its `noted`.
 * `words` are the few sentences that the mod says by itself, in the run's language.
 * @typedef {{ tell: (message: object) => void, outbox: object[], wake?: (value?: unknown) => void,
 *   underWay: Map<string, () => Promise<unknown>>, awaited: Map<string, () => void>,
 *   words: Record<string, any>, text: string, note?: string, code?: number }} Engine
 */

const SHORT_WAIT_MS = 1000
/** The engines that have a run under way. @type {Set<Engine>} */
export const driving = new Set()

export function newEngine() {
  const tell = (/** @type {object} */ message) => void (engine.outbox.push(message), engine.wake?.())
  /** @type {Engine} */
  const engine = { tell, outbox: [], underWay: new Map(), awaited: new Map(), words: {}, text: '' }
  return engine
}

/** The host drops what is sent from a hook whose call was aborted, so one loop outside those hooks sends everything.
 * @param {Host} $ @param {Parameters<Host['process']['read']>[0]['token']} token @param {Engine} engine */
export async function sendAll($, token, engine) {
  for (;;) {
    if (!engine.outbox.length) await new Promise(resolve => (engine.wake = resolve))
    const text = engine.outbox.splice(0).map(message => `${JSON.stringify(message, wellFormed)}\n`).join('')
    await $.process.send({ token, text }).catch(() => {})
  }
}

/** @param {string} _ @param {unknown} value */
function wellFormed(_, value) {
  return typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\uFFFD') : value
}

/** @param {Order} order @param {Engine} engine @param {object} result */
export function finish({ id }, engine, result) {
  engine.underWay.delete(id)
  engine.tell({ id, ...result })
}

/** Tells of a tool call's start or end, and waits until each engine has noted it or gone.
 * @param {Host} $ @param {Engine[]} engines @param {Order} message @param {AbortSignal} signal */
export function note($, engines, message, signal) {
  const answers = engines.filter(it => driving.has(it)).map(engine => {
    engine.tell(message)
    return new Promise(resolve => engine.awaited.set(`${message.phase} ${message.call}`, () => resolve(true)))
  })
  return waitInHook($, Promise.all(answers), signal)
}

/** @param {Engine} engine @param {Order} answer */
export function noted(engine, { phase, call }) {
  engine.awaited.get(`${phase} ${call}`)?.()
  engine.awaited.delete(`${phase} ${call}`)
}

/** @param {Engine} engine */
export function release(engine) {
  driving.delete(engine)
  for (const resolve of engine.awaited.values()) resolve()
}

/** The host skips a hook after 10 s of its own time. That clock stops only while a `$` call other than `$.clock` is in
 * flight, so a long wait is spent reading from a `cat` that is given nothing.
 * @param {Host} $ @param {Promise<unknown>} promise @param {AbortSignal} signal */
export async function waitInHook($, promise, signal) {
  if (signal.aborted) return
  const aborted = new Promise(resolve => signal.addEventListener('abort', () => resolve(true), { once: true }))
  const over = Promise.race([promise, aborted]).then(() => true)
  const isQuick = await new Promise(resolve => {
    const timer = $.clock.after(SHORT_WAIT_MS, () => resolve(false))
    void over.then(() => (timer.cancel(), resolve(true)))
  })
  if (isQuick) return
  const { token } = await $.process.open({ argv: ['cat'] })
  void over.then(() => $.process.end({ token })).catch(() => {})
  await $.process.read({ token }).catch(() => {})
  await over
}
