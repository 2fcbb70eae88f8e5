import { useState, type KeyboardEvent } from 'react'
import { backend } from '../../api/backend'
import type { Cell, StatementResult } from '../../api/types'
import { checkRangeSize, toClipboard } from '../../grid/clipboard'
import { Grid } from '../../grid/Grid'
import classes from '../../grid/Grid.module.css'
import { fitWidth, isNumeric } from '../../grid/kinds'
import { bounds, single } from '../../grid/selection'
import { fetchRange, usePagedRows } from '../../grid/usePagedRows'
import { openDialog } from '../../ui/dialogs'
import { Failed, report } from '../../ui/errors'

interface Props {
  db: string
  /** The run's id, and the result's place in it. */
  run: string
  index: number
  result: StatementResult
}

export function ResultGrid({ db, run, index, result }: Props) {
  const { total } = result
  const [selection, setSelection] = useState(single({ row: 0, column: 0 }))
  const read = async (offset: number, limit: number) =>
    Math.min(total, offset + limit) <= result.rows.length
      ? result.rows.slice(offset, offset + limit)
      : backend.ResultRows(db, index, offset, limit)
  const rows = usePagedRows<Cell[]>(['result', run, index], async (offset, limit) => ({
    total,
    rows: await read(offset, limit),
  }))

  async function copy() {
    const { top, bottom, left, right } = bounds(selection)
    checkRangeSize((bottom - top + 1) * (right - left + 1))
    const range = await fetchRange(top, bottom + 1, read)
    await backend.CopyText(toClipboard(range.map((row) => row.slice(left, right + 1))))
  }

  function showWhole() {
    const { row, column } = selection.anchor
    const value = rows.at(row)?.[column]
    if (!value) return
    const whole = <div style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>{value}</div>
    openDialog(result.columns[column]?.name ?? '', () => whole, { size: 'lg' })
  }

  function onKeyDown(event: KeyboardEvent) {
    const copying = (event.ctrlKey || event.metaKey) && event.key === 'c'
    if (copying || event.key === 'Enter') event.preventDefault()
    if (copying) copy().catch(report('Nothing was copied'))
    if (event.key === 'Enter') showWhole()
  }

  if (rows.error) return <Failed title="These rows could not be read" error={rows.error} onRetry={rows.retry} />
  return (
    <Grid
      label="Result"
      columns={result.columns.map(({ name, kind }, position) => ({
        id: String(position),
        heading: (
          <span className={classes.title} title={name}>
            <span className="clip">{name}</span>
          </span>
        ),
        width: fitWidth(
          name,
          result.rows.map((row) => row[position]),
        ),
        numeric: isNumeric(kind),
      }))}
      rowCount={total}
      row={(position) => {
        const row = rows.at(position)
        return (
          row && {
            cell: (column) => row[column]?.slice(0, 300).replaceAll('\n', ' ↵ ') ?? <i className="muted">NULL</i>,
          }
        )
      }}
      onShow={rows.show}
      selection={selection}
      onSelect={setSelection}
      revealKey={selection}
      onKeyDown={onKeyDown}
      onActivate={showWhole}
    />
  )
}
