// Applying one of the engine's guards to a tool call.

/** @param {Record<string, any>} guard @param {Record<string, any>} input */
export function denies({ tools, field, pattern, text }, input) {
  const defuse = (/** @type {string[]} */ ...it) => it[1] || it[2] || `${it[0]}`.replace(/[\s;&|({`>]/g, '_')
  const value = String(input[field])
  const plain = field === 'command' ? value.replace(new RegExp(text, 'g'), defuse) : value
  return tools.includes(input.tool) && new RegExp(pattern).test(plain)
}
