import { backend, jobFor, newJob } from '../../api/backend'
import { dataKey } from '../../api/queries'
import type { Cell, EventID, Row, RowKey, RowQuery } from '../../api/types'
import { fetchRange, usePagedRows, type Page } from '../../grid/usePagedRows'

/** A table with its sorting and filters, in no particular range. */
export type View = Omit<RowQuery, 'offset' | 'limit'>

export interface TableCell {
  value: Cell
  /** What a link points at, by name. */
  label?: string
  clipped?: boolean
  /** When this window saw someone else change it. */
  changedAt?: number
}

export interface TableRow {
  id: string
  key: RowKey
  cells: Map<string, TableCell>
  conflict?: EventID
}

export const rowId = (key: RowKey) => JSON.stringify(key)
export const cellId = (row: string, column: string) => row + column

function toTableRow({ key, cells, labels = {}, clipped, conflict }: Row, columns: string[]): TableRow {
  const named = columns.map((name, i): [string, TableCell] => [
    name,
    {
      value: cells[i] ?? null,
      label: Object.hasOwn(labels, name) ? labels[name] : undefined,
      clipped: clipped?.includes(name),
    },
  ])
  return { id: rowId(key), key, cells: new Map(named), conflict }
}

/** Stamps the cells that differ from the page as it was last read, apart from my own. */
function markChanges(page: Page<TableRow>, previous: Page<TableRow>, offset: number, mine: (cell: string) => boolean) {
  const before = new Map(previous.rows.map((row) => [row.id, row]))
  // Rows ahead of the first known one have only moved down from the page before.
  let pastMoved = offset === 0
  for (const row of page.rows) {
    const old = before.get(row.id)
    pastMoved ||= old !== undefined
    for (const [name, cell] of row.cells) {
      const was = old?.cells.get(name)
      const changed = old ? was && was.value !== cell.value : pastMoved && page.total > previous.total
      cell.changedAt = changed && !mine(cellId(row.id, name)) ? Date.now() : was?.changedAt
    }
  }
}

export function useTableRows(db: string, view: View, mine: (cell: string) => boolean) {
  return usePagedRows<TableRow>(dataKey(db, 'rows', view), async (offset, limit, signal, previous) => {
    const { total, columns, rows } = await backend.Rows(jobFor(signal), db, { ...view, offset, limit })
    const page = { total, rows: rows.map((row) => toTableRow(row, columns)) }
    if (previous) markChanges(page, previous, offset, mine)
    return page
  })
}

/** Reads a range of rows with nothing clipped. */
export function readRows(db: string, view: View, first: number, end: number): Promise<TableRow[]> {
  return fetchRange(first, end, async (offset, limit) => {
    const { columns, rows } = await backend.Rows(newJob(), db, { ...view, offset, limit, full: true })
    return rows.map((row) => toTableRow(row, columns))
  })
}
