import { Square, SquareCheck } from 'lucide-react'
import type { Column } from '../../api/types'
import { Flash } from '../../grid/Flash'
import type { TableCell } from './rows'
import classes from './Tables.module.css'

function content(column: Column, { value, label }: TableCell) {
  if (value === null) {
    return (
      <span className="muted" role="img" aria-label="no value" title="No value">
        –
      </span>
    )
  }
  if (column.kind === 'link') return <span className={classes.link}>{label ?? value}</span>
  if (column.kind === 'boolean' && value === '1')
    return <SquareCheck className={classes.tick} role="img" aria-label="yes" />
  if (column.kind === 'boolean' && value === '0')
    return <Square className={`${classes.tick} muted`} role="img" aria-label="no" />
  return value.slice(0, 300).replace(/\r?\n/g, ' ↵ ')
}

export function CellView({ column, cell }: { column: Column; cell: TableCell }) {
  return (
    <>
      {cell.changedAt !== undefined && <Flash at={cell.changedAt} />}
      {content(column, cell)}
    </>
  )
}
