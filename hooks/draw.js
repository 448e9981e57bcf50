// What sadd puts on the screen: the step list above the prompt, and Markdown in the transcript.

/** @typedef {ReturnType<import('claude-code').EngineInterface['ui']['resolve']>} Elements */
/** @typedef {{ title: string, facts: string, rows: { state: string, label: string, detail: string }[],
 *   now: string[] }} Board */

/** @type {Record<string, [string, string]>} */
const MARKS = {
  todo: ['○', 'inactive'],
  active: ['●', 'claude'],
  done: ['✓', 'success'],
  failed: ['✗', 'error'],
  skipped: ['-', 'inactive'],
}

/** @param {Elements} elements @param {Board[]} boards */
export function drawBoards(elements, boards) {
  return elements.Box({ flexDirection: 'column', children: boards.map(board => drawBoard(elements, board)) })
}

/** @param {Elements} elements @param {Board} board */
function drawBoard({ Box, Text }, board) {
  const aside = (/** @type {string} */ text) => Text({ dimColor: true, children: `  ${text}` })
  const title = [Text({ bold: true, color: 'claude', children: board.title }), aside(board.facts)]
  const rows = board.rows.map(({ state, label, detail }) => {
    const [mark, color] = MARKS[state] ?? []
    const name = Text({ bold: state === 'active', dimColor: state === 'todo', children: label })
    return [Text({ color, children: ` ${mark} ` }), name, aside(detail)]
  })
  const lines = [...rows, ...board.now.map(it => [aside(` ↳ ${it}`)])].map(children => Text({ wrap: 'truncate', children }))
  return Box({ flexDirection: 'column', marginTop: 1, children: [Text({ children: title }), ...lines] })
}

/** The host refuses to draw a control character. @param {Elements} elements @param {string} text */
export function drawMarkdown({ Box, Markdown }, text) {
  const printable = text.replace(/[\0-\x08\x0b-\x1f\x7f-\x9f]/g, '')
  return Box({ marginTop: 1, paddingLeft: 2, children: Markdown({ text: printable }) })
}
