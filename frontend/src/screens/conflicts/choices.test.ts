import { expect, it } from 'vitest'
import { column } from '../tables/testColumn'
import { toChoices, type Pick } from './choices'

const typed = (value: string) => {
  const pick: Pick = { table: 't', key: ['1'], column: 'c', side: 'typed', value, into: column('decimal') }
  return toChoices(new Map([['', pick]]))[0]?.value
}

it('reads a typed value as the grid does', () => {
  expect(typed('1,5')).toBe('1.5')
  expect(() => typed('1.239')).toThrow('keeps 2 digits')
})
