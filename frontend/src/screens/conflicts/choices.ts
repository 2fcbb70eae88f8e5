import type { Cell, CellChoice, RowDiff, TableDiff } from '../../api/types'

/** Which value a cell gets. A row that one side lacks is picked as a whole, under the column "". */
export interface Pick {
  table: string
  key: string[]
  column: string
  side: 'current' | 'parked' | 'typed'
  value: Cell
}

export type Picks = ReadonlyMap<string, Pick>

export const pickId = ({ table, key, column }: Omit<Pick, 'side' | 'value'>) => JSON.stringify([table, key, column])

/** Whether the parked change sets this cell. */
export const touches = ({ base, changed }: RowDiff, index: number) =>
  changed !== null && base?.[index] !== changed[index]

/** Cells that nobody has picked for go as the parked change has them. */
export function toChoices(picks: Picks): CellChoice[] {
  return [...picks.values()]
    .filter(({ side }) => side !== 'parked')
    .map(({ table, key, column, side, value }) => ({
      table,
      key,
      column,
      keep: side === 'current',
      set: side === 'typed',
      value,
    }))
}

export const hasRows = (tables: TableDiff[] | null) => tables?.some(({ rows }) => rows?.length) ?? false
