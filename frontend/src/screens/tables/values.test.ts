import { expect, it } from 'vitest'
import type { ColumnKind } from '../../api/types'
import { column } from './testColumn'
import { parseValue } from './values'

it.each<[ColumnKind, string, string | null]>([
  ['text', ' 007 ', ' 007 '],
  ['text', '', ''],
  ['integer', '', null],
  ['integer', '9223372036854775807', '9223372036854775807'],
  ['integer', '1,200', '1200'],
  ['integer', '-3.0', '-3'],
  ['decimal', '1,5', '1.5'],
  ['decimal', '1,234.50', '1234.50'],
  ['float', '1.200', '1.200'],
  ['float', '1e-9', '1e-9'],
  ['date', '2025/3/4', '2025-03-04'],
  ['date', '31.12.2025', '2025-12-31'],
  ['date', '12/31/2025', '2025-12-31'],
  ['datetime', '2025-03-04 09:30:00.000001', '2025-03-04 09:30:00.000001'],
  ['boolean', 'TRUE', '1'],
])('reads %s %j as %j', (kind, text, value) => {
  expect(parseValue(column(kind), text)).toBe(value)
})

it.each<[ColumnKind, string, string]>([
  ['integer', '2.5', 'whole number'],
  ['integer', '0,500', 'whole number'],
  ['integer', '12 boxes', 'takes a number'],
  ['integer', '-', 'takes a number'],
  ['decimal', '1.005', 'keeps 2 digits'],
  ['integer', '1.000', 'as 1000 or as 1'],
  ['decimal', '1.200', 'as 1200 or as 1.2'],
  ['decimal', '1,234', 'as 1234 or as 1.234'],
  ['date', '01/02/2024', '2024-02-01 or 2024-01-02'],
  ['date', '2025-02-30', 'takes a date'],
  ['date', '2025-02-03 10:00', 'takes a date'],
  ['binary', '0xf', 'hexadecimal'],
])('refuses %s %j', (kind, text, reason) => {
  expect(() => parseValue(column(kind), text)).toThrow(reason)
})

it('refuses to empty a required number', () => {
  expect(() => parseValue(column('integer', false), ' ')).toThrow('needs a value')
})
