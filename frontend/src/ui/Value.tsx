import { useQuery } from '@tanstack/react-query'
import { backend } from '../api/backend'
import { dataKey } from '../api/queries'
import type { Cell, Column } from '../api/types'

const LONGEST = 400

/** A value outside the grid, with no value and empty text told apart in words. */
export function Value({ value }: { value: Cell | undefined }) {
  if (value === null || value === undefined) return <i className="muted">no value</i>
  if (value === '') return <i className="muted">empty text</i>
  if (value.length <= LONGEST) return value
  return (
    <details>
      <summary>{value.slice(0, LONGEST)}…</summary>…{value.slice(LONGEST)}
    </details>
  )
}

interface Props {
  db: string
  table: string
  column: Column | undefined
  value: Cell | undefined
}

function LinkValue({ db, table, column, value }: { db: string; table: string; column: string; value: string }) {
  const choices = useQuery({
    queryKey: dataKey(db, 'choices', table, column, value),
    queryFn: () => backend.Choices(db, table, column, value),
  })
  const label = choices.data?.find((choice) => choice.value === value)?.label
  return label && label !== value ? `${label} (${value})` : value
}

/** A value as its column shows it: a link by name, and a boolean in words. */
export function ColumnValue({ db, table, column, value }: Props) {
  if (value && column?.kind === 'link') return <LinkValue db={db} table={table} column={column.name} value={value} />
  if (column?.kind === 'boolean' && (value === '0' || value === '1')) return value === '1' ? 'Yes' : 'No'
  return <Value value={value} />
}
