import { Stack } from '@mantine/core'
import { notifications } from '@mantine/notifications'
import { useEffect, useRef, useState } from 'react'
import { backend } from '../../api/backend'
import type { Column, Edit, Table } from '../../api/types'
import { toClipboard } from '../../grid/clipboard'
import type { Position } from '../../grid/selection'
import type { PagedRows } from '../../grid/usePagedRows'
import { CopyButton } from '../../ui/buttons'
import { messageOf, report } from '../../ui/errors'
import { cellId, type TableCell, type TableRow } from './rows'
import { follow, NEW_ROW, pin, type Pinned, type RowSelection } from './useRowSelection'
import type { Saving } from './useSaving'
import { isRequired } from './values'

/** A cell that is being typed in, with the row as it was when typing began. */
export interface Editing {
  at: Pinned
  column: Column
  row: TableRow | undefined
  cell: TableCell
  /** What the editor starts with, in place of the cell's value. */
  typed?: string
}

/** What an editor ends with: a value, or an amount to add to it. */
export type Entry = TableCell | { amount: string }

/** The key that ended an edit, or none if the focus left. */
export type Exit = 'down' | 'up' | 'next' | 'previous' | 'stay' | 'none'

/** Says that a value was refused, and keeps it within reach. */
export function reportUnsaved(what: string, text: string, error: unknown) {
  notifications.show({
    color: 'red',
    title: `${what} was not saved`,
    autoClose: false,
    message: (
      <Stack gap="xs" align="flex-start">
        {messageOf(error)}
        {text && (
          <CopyButton variant="default" text={text}>
            Copy what you typed
          </CopyButton>
        )}
      </Stack>
    ),
  })
}

interface Parts {
  db: string
  table: Table
  rows: PagedRows<TableRow>
  picked: RowSelection
  saving: Saving
  focusGrid: () => void
}

/** Edits one cell at a time. Cells of the blank last row gather in a draft, which is saved as a whole. */
export function useEditing({ db, table, rows, picked, saving, focusGrid }: Parts) {
  const [editing, setEditing] = useState<Editing>()
  const [draft, setDraft] = useState<ReadonlyMap<string, TableCell>>(new Map())
  const [draftError, setDraftError] = useState<unknown>()
  const { columns } = table
  const nextRowBegun = useRef(false)
  useEffect(() => {
    nextRowBegun.current = draft.size > 0 || editing?.at.id === NEW_ROW
  })

  const cellOf = (row: TableRow | undefined, name: string) =>
    row ? (saving.pending.get(cellId(row.id, name)) ?? row.cells.get(name)) : draft.get(name)
  const missingFrom = (values: typeof draft) =>
    columns.filter((column) => isRequired(column) && !values.has(column.name))

  function saveDraft(values = draft) {
    if (values.size === 0 || missingFrom(values).length > 0) return
    setDraft(new Map())
    setDraftError(undefined)
    const insert = Object.fromEntries([...values].map(([name, cell]) => [name, cell.value]))
    saving.save([{ kind: 'insert', values: insert }]).catch((error: unknown) => {
      if (nextRowBegun.current) {
        reportUnsaved('A new row', toClipboard([[...values.values()].map(({ label, value }) => label ?? value)]), error)
      } else {
        setDraft(values)
        setDraftError(error)
      }
    })
  }

  function enterInDraft({ at, column }: Editing, entry: TableCell | undefined, exit: Exit) {
    const values = new Map(draft)
    if (entry?.value === null && !column.hasDefault) values.delete(column.name)
    else if (entry) values.set(column.name, entry)
    setDraft(values)
    setDraftError(undefined)
    const finished = exit === 'down' || (exit === 'next' && at.column === columns.length - 1)
    if (finished) {
      const next = missingFrom(values)[0] ?? columns.find((each) => values.has(each.name)) ?? column
      picked.selectCell({ row: rows.total ?? 0, column: columns.indexOf(next) })
    }
    if (finished || exit === 'up' || picked.corners[0]?.id !== NEW_ROW) saveDraft(values)
  }

  function enterInRow({ column, cell }: Editing, { key }: TableRow, entry: Entry) {
    if ('value' in entry && entry.value === cell.value) return
    const edit: Edit =
      'amount' in entry
        ? { kind: 'add', key, column: column.name, value: entry.amount }
        : { kind: 'set', key, column: column.name, value: entry.value, expected: cell.value }
    saving
      .save([edit], { label: 'label' in entry ? entry.label : undefined })
      .catch((error: unknown) => reportUnsaved(column.name, edit.value ?? '', error))
  }

  function finish(ended: Editing, entry: Entry | undefined, exit: Exit) {
    setEditing(undefined)
    if (exit !== 'none') focusGrid()
    const { row, column } = follow(rows, ended.at)
    if (exit === 'down' && ended.row) picked.selectCell({ row: row + 1, column })
    if (exit === 'up') picked.selectCell({ row: row - 1, column })
    if (exit === 'next' || exit === 'previous') picked.selectCell({ row, column: column + (exit === 'next' ? 1 : -1) })
    if (!ended.row) enterInDraft(ended, entry && 'value' in entry ? entry : undefined, exit)
    else if (entry) enterInRow(ended, ended.row, entry)
  }

  /** Opens the editor. A yes or no cell is just switched. */
  function begin(position: Position, typed?: string) {
    const at = pin(rows, position)
    const column = columns[at.column]
    if (!column || column.generated || at.id === undefined) return
    const row = rows.at(at.row)
    const cell = cellOf(row, column.name) ?? { value: null }
    const begun = { at, column, row, cell, typed }
    if (column.kind === 'boolean' && (typed === undefined || typed === ' ')) {
      finish(begun, { value: cell.value === '1' ? '0' : '1' }, 'stay')
    } else if (row && cell.clipped) {
      backend
        .Row(db, table.name, row.key)
        .then((whole) => whole && setEditing({ ...begun, cell: { value: whole.cells[at.column] ?? null } }))
        .catch(report('The cell could not be opened'))
    } else {
      setEditing(begun)
    }
  }

  function discardDraft() {
    setDraft(new Map())
    setDraftError(undefined)
  }

  return {
    editing: editing && { ...editing, at: follow(rows, editing.at) },
    begin,
    finish,
    cellOf,
    draft: {
      size: draft.size,
      error: draftError,
      missing: missingFrom(draft),
      save: () => saveDraft(),
      discard: discardDraft,
    },
  }
}

export type Editor = ReturnType<typeof useEditing>
