import type { Cell, CellChoice, Column, RowDiff, TableDiff } from '../../api/types'
import { parseValue } from '../tables/values'

/** Which value a cell gets. A row that one side lacks is picked as a whole, under the column "". */
export interface Pick {
  table: string
  key: string[]
  column: string
  side: 'current' | 'parked' | 'typed'
  value: Cell
  /** What a typed value must fit. */
  into?: Column
}

export type Picks = ReadonlyMap<string, Pick>

export const pickId = ({ table, key, column }: Omit<Pick, 'side' | 'value' | 'into'>) =>
  JSON.stringify([table, key, column])

/** Whether the parked change sets this cell. */
export const touches = ({ base, changed }: RowDiff, index: number) =>
  changed !== null && base?.[index] !== changed[index]

/** Cells that nobody has picked for go as the parked change has them. It throws if a typed value does not fit. */
export function toChoices(picks: Picks): CellChoice[] {
  return [...picks.values()]
    .filter(({ side }) => side !== 'parked')
    .map(({ table, key, column, side, value, into }) => ({
      table,
      key,
      column,
      keep: side === 'current',
      set: side === 'typed',
      value: side === 'typed' && into && value !== null ? parseValue(into, value) : value,
    }))
}

export const hasRows = (tables: TableDiff[] | null) => tables?.some(({ rows }) => rows?.length) ?? false
