import { Menu } from '@mantine/core'
import { ClipboardPaste, Copy, Eraser, History, Pencil, Plus, Trash2, TriangleAlert } from 'lucide-react'
import { useState, type KeyboardEvent, type RefObject } from 'react'
import type { Table } from '../../api/types'
import { Grid, type GridColumn, type GridRow } from '../../grid/Grid'
import type { Selection } from '../../grid/selection'
import type { PagedRows } from '../../grid/usePagedRows'
import { MOD } from '../../ui/buttons'
import { count } from '../../ui/words'
import { CellView } from './CellView'
import { PickEditor } from './PickEditor'
import type { rangeActions } from './rangeActions'
import type { TableRow } from './rows'
import { TextEditor } from './TextEditor'
import type { Editing, Editor } from './useEditing'
import type { RowSelection } from './useRowSelection'
import type { Saving } from './useSaving'
import { isRequired } from './values'

interface Props {
  db: string
  table: Table
  columns: GridColumn[]
  rowCount: number
  editable: boolean
  rows: PagedRows<TableRow>
  picked: RowSelection
  editor: Editor
  saving: Saving
  range: ReturnType<typeof rangeActions>
  gridRef: RefObject<HTMLDivElement | null>
  onShowHistory: () => void
}

/** What someone else has done to the row since typing began. */
function changeUnder({ row, column, cell }: Editing, live: TableRow | undefined, pending: Saving['pending']) {
  if (!row || !live || pending.size > 0) return undefined
  if (live.id !== row.id) return 'Someone has just moved or deleted this row.'
  const now = live.cells.get(column.name)
  if (now && !now.clipped && now.value !== cell.value) {
    return `Someone has just changed this cell to ${now.label ?? now.value ?? 'no value'}.`
  }
  const changed = [...live.cells].find(([name, { changedAt }]) => changedAt !== row.cells.get(name)?.changedAt)
  return changed && `Someone has just changed ${changed[0]} in this row.`
}

/** The grid of one table, with its keys, editors and menu. */
export function TableGrid({ db, table, rows, picked, editor, saving, range, editable, gridRef, ...props }: Props) {
  const [menuAt, setMenuAt] = useState<{ x: number; y: number }>()
  const { editing, draft } = editor
  const { anchor } = picked.selection
  const onNewRow = anchor.row === rows.total
  const begin = (typed?: string) => {
    picked.selectCell(anchor)
    editor.begin(anchor, typed)
  }

  function drawRow(index: number): GridRow | undefined {
    const row = rows.at(index)
    if (!row && index !== rows.total) return undefined
    return {
      label: row ? undefined : <Plus role="img" aria-label="New row" />,
      mark: row?.conflict && (
        <TriangleAlert role="img" aria-label="In a conflict" color="var(--mantine-color-yellow-text)" />
      ),
      cell: (position) => {
        const column = table.columns[position]
        if (!column) return null
        const cell = editor.cellOf(row, column.name)
        if (cell) return <CellView column={column} cell={cell} />
        return !row && (onNewRow || draft.size > 0) && isRequired(column) && <i className="muted">required</i>
      },
    }
  }

  function actionFor(event: KeyboardEvent): (() => void) | undefined {
    // AltGr, which types characters such as @, also reports Ctrl on Windows.
    const command = (event.ctrlKey && !event.altKey) || event.metaKey
    const key = command ? `mod+${event.shiftKey ? 'shift+' : ''}${event.key.toLowerCase()}` : event.key
    if (key === 'mod+c') return range.copy
    if (!editable) return undefined
    if (onNewRow && draft.size > 0 && key === 'Escape') return draft.discard
    if (onNewRow && draft.size > 0 && draft.missing.length === 0 && key === 'Enter') return draft.save
    if (onNewRow && (key === 'Delete' || key === 'Backspace')) return () => begin('')
    const actions: Partial<Record<string, () => void>> = {
      'mod+x': range.cut,
      'mod+v': range.paste,
      'mod+z': saving.undo,
      'mod+y': saving.redo,
      'mod+shift+z': saving.redo,
      'mod+delete': range.deleteRows,
      'mod+backspace': range.deleteRows,
      Delete: range.clear,
      Backspace: range.clear,
      Enter: () => begin(),
      F2: () => begin(),
      Dead: () => begin(''),
      Process: () => begin(''),
    }
    return actions[key] ?? (/^.$/u.test(key) ? () => begin(key) : undefined)
  }

  function onSelect(selection: Selection) {
    if (onNewRow && selection.anchor.row !== anchor.row && !editing && !draft.error) draft.save()
    picked.select(selection)
  }

  const CellEditor = editing?.column.kind === 'link' || editing?.column.kind === 'choice' ? PickEditor : TextEditor
  return (
    <>
      <Grid
        label={table.name}
        gridRef={gridRef}
        columns={props.columns}
        rowCount={props.rowCount}
        row={drawRow}
        onShow={rows.show}
        selection={picked.selection}
        onSelect={onSelect}
        revealKey={picked.moves}
        onKeyDown={(event) => {
          const action = actionFor(event)
          if (action) event.preventDefault()
          action?.()
        }}
        onActivate={editable ? () => begin() : undefined}
        onContextMenu={setMenuAt}
        editor={
          editing && {
            at: editing.at,
            content: (
              <CellEditor
                key={`${editing.at.id ?? ''}${editing.column.name}`}
                db={db}
                table={table.name}
                editing={editing}
                warning={changeUnder(editing, rows.at(editing.at.row), saving.pending)}
                onFinish={(entry, exit) => editor.finish(editing, entry, exit)}
              />
            ),
          }
        }
      />
      {menuAt && (
        <Menu
          opened
          position="bottom-start"
          offset={2}
          returnFocus={false}
          onClose={() => {
            setMenuAt(undefined)
            gridRef.current?.focus({ preventScroll: true })
          }}
        >
          <Menu.Target>
            <button
              aria-label="Cell menu"
              style={{ position: 'fixed', left: menuAt.x, top: menuAt.y, opacity: 0, padding: 0, border: 0 }}
            />
          </Menu.Target>
          <Menu.Dropdown miw={230}>
            <Menu.Item leftSection={<Pencil />} rightSection="Enter" disabled={!editable} onClick={() => begin()}>
              Edit
            </Menu.Item>
            <Menu.Item leftSection={<Copy />} rightSection={`${MOD}C`} onClick={range.copy}>
              Copy
            </Menu.Item>
            <Menu.Item
              leftSection={<ClipboardPaste />}
              rightSection={`${MOD}V`}
              disabled={!editable}
              onClick={range.paste}
            >
              Paste
            </Menu.Item>
            <Menu.Item leftSection={<Eraser />} rightSection="Delete" disabled={!editable} onClick={range.clear}>
              Clear
            </Menu.Item>
            <Menu.Divider />
            <Menu.Item leftSection={<History />} onClick={props.onShowHistory}>
              Row history
            </Menu.Item>
            <Menu.Item
              c="red"
              leftSection={<Trash2 />}
              disabled={!editable || range.rowCount === 0}
              onClick={range.deleteRows}
            >
              Delete {count(range.rowCount, 'row')}…
            </Menu.Item>
          </Menu.Dropdown>
        </Menu>
      )}
    </>
  )
}
