import type { Cell, Column } from '../../api/types'

export const isRequired = (column: Column) =>
  !column.nullable && !column.hasDefault && !column.autoIncrement && !column.generated

/** What clearing a cell leaves in it. */
export function cleared(column: Column): Cell {
  if (column.nullable) return null
  if (column.kind === 'text') return ''
  throw new Error(`“${column.name}” needs a value`)
}

function parseNumber(column: Column, text: string): string {
  if (/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text) && column.kind !== 'integer') {
    throw new Error(`write ${text} as ${text.replace(',', '')} or as ${text.replace(',', '.')}`)
  }
  const grouped = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/.test(text)
  const plain = (grouped ? text.replaceAll(',', '') : text.replace(',', '.')).replace(/^\+/, '')
  const match = /^-?(?=\.?\d)\d*(?:\.(\d*))?(e[+-]?\d+)?$/i.exec(plain)
  if (!match || (match[2] && column.kind !== 'float')) throw new Error(`“${column.name}” takes a number`)
  // The database would round extra digits without a word.
  const places = (match[1] ?? '').replace(/0+$/, '').length
  const kept = column.kind === 'integer' ? 0 : column.kind === 'decimal' ? column.design.scale : Infinity
  if (places > kept) {
    throw new Error(`“${column.name}” ${kept === 0 ? 'takes a whole number' : `keeps ${kept} digits after the point`}`)
  }
  // In much of the world 1.000 is a thousand, and this column never shows one as 1.000.
  if (kept < 3 && /^[+-]?[1-9]\d{0,2}\.\d{3}$/.test(text)) {
    throw new Error(`write ${text} as ${text.replace('.', '')} or as ${Number(text)}`)
  }
  return column.kind === 'integer' ? plain.replace(/\..*/, '') || '0' : plain
}

function isoDate(year: string, month: string, day: string): string | undefined {
  const text = `${year}-${month.padStart(2, '0')}-${day.padStart(2, '0')}`
  const date = new Date(text)
  return !Number.isNaN(date.getTime()) && date.toISOString().startsWith(text) ? text : undefined
}

function parseDate(column: Column, text: string): string {
  const match = /^(\d+)[-/.](\d\d?)[-/.](\d+)(?:[ T](\d\d?:\d\d(?::\d\d(?:\.\d+)?)?))?$/.exec(text)
  const [, a = '', b = '', c = '', time] = match ?? []
  const candidates = a.length === 4 ? [isoDate(a, b, c)] : c.length === 4 ? [isoDate(c, b, a), isoDate(c, a, b)] : []
  const [date, other] = new Set(candidates.filter((candidate) => candidate !== undefined))
  if (!date || (time && column.kind === 'date')) {
    throw new Error(`“${column.name}” takes a date such as 2025-12-31${column.kind === 'date' ? '' : ' 14:30'}`)
  }
  if (other) throw new Error(`that could be ${date} or ${other}: write the one you mean`)
  return time ? `${date} ${time}` : date
}

/** Turns typed or pasted text into a column's value. It throws rather than guess or round. */
export function parseValue(column: Column, typed: string): Cell {
  if (column.kind === 'text') return typed
  const text = typed.trim()
  if (text === '') return cleared(column)
  switch (column.kind) {
    case 'integer':
    case 'decimal':
    case 'float':
      return parseNumber(column, text)
    case 'date':
    case 'datetime':
      return parseDate(column, text)
    case 'time':
      if (!/^-?\d+:[0-5]\d(:[0-5]\d(\.\d+)?)?$/.test(text))
        throw new Error(`“${column.name}” takes a time such as 14:30`)
      return text
    case 'boolean':
      if (/^(1|y|yes|true)$/i.test(text)) return '1'
      if (/^(0|n|no|false)$/i.test(text)) return '0'
      throw new Error(`“${column.name}” takes yes or no`)
    case 'binary':
      if (!/^0x([0-9a-f]{2})*$/i.test(text)) throw new Error(`“${column.name}” takes hexadecimal such as 0x00ff`)
      return text
    default:
      return text
  }
}
