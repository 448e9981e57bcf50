// One `sadd serve` process, as the mod sees it.

/** @typedef {Record<string, any>} Order */
/**
 * One engine process: what it has shown, its exit code, and how to end each of its orders that is under way.
 * @typedef {{ tell: (message: object) => Promise<void>, underWay: Map<string, () => Promise<unknown>>,
 *   text: string, note?: string, code?: number }} Engine
 */

/** @param {Order} order @param {Engine} engine @param {object} result */
export function finish({ id }, engine, result) {
  engine.underWay.delete(id)
  return engine.tell({ id, ...result })
}
