import Papa from 'papaparse'

/** The most cells that one copy, paste or clear may cover. Files are for more. */
const MAX_RANGE_CELLS = 100_000

// A spreadsheet runs a pasted cell that starts like a formula. A leading apostrophe stops that.
const FORMULA = /^'*[=+\-@\t\r]/
const NUMBER = /^-\d+(\.\d+)?(e[+-]?\d+)?$/i

const escape = (text: string) => (FORMULA.test(text) && !NUMBER.test(text) ? `'${text}` : text)
const unescape = (text: string) => (text.startsWith("'") && FORMULA.test(text) ? text.slice(1) : text)

/** Spells a range as the tab-separated text that spreadsheets paste. */
export function toClipboard(rows: (string | null)[][]): string {
  const text = Papa.unparse(
    rows.map((row) => row.map((cell) => escape(cell ?? ''))),
    { delimiter: '\t', newline: '\n' },
  )
  // A last line with nothing on it must be ended to count as a row.
  return text.endsWith('\n') ? `${text}\n` : text
}

/** Reads a range that a spreadsheet or `toClipboard` wrote. */
export function fromClipboard(text: string): string[][] {
  const body = text.replace(/\r?\n$/, '')
  if (body === '') return [['']]
  const parsed = Papa.parse<string[]>(body, { delimiter: '\t' })
  // Quotes that do not pair up are part of the text, as in: "Best" bolts
  const rows = parsed.errors.length > 0 ? Papa.parse<string[]>(body, { delimiter: '\t', fastMode: true }) : parsed
  return rows.data.map((row) => row.map(unescape))
}

export function checkRangeSize(cells: number) {
  if (cells > MAX_RANGE_CELLS) {
    throw new Error(
      `That is ${cells.toLocaleString('en')} cells, and the limit is ${MAX_RANGE_CELLS.toLocaleString('en')} at a time. ` +
        'Use Import or Export for more.',
    )
  }
}
