import { Button } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { TriangleAlert } from 'lucide-react'
import { useRef, useState } from 'react'
import type { Column, Filter, Sort, Table } from '../../api/types'
import type { GridColumn } from '../../grid/Grid'
import { fitWidth, isNumeric } from '../../grid/kinds'
import { Failed, messageOf } from '../../ui/errors'
import { Waiting } from '../../ui/jobs'
import { useDatabase } from '../../ui/navigation'
import { and, count } from '../../ui/words'
import { ColumnHeading } from './ColumnHeading'
import { FilterBar, filterFor, isComplete } from './FilterBar'
import { rangeActions } from './rangeActions'
import { RowHistory } from './RowHistory'
import { useTableRows, type View } from './rows'
import { TableFreshness } from './TableFreshness'
import { TableGrid } from './TableGrid'
import { TableToolbar } from './TableToolbar'
import { useEditing, type Editor } from './useEditing'
import { useRowSelection } from './useRowSelection'
import { useSaving } from './useSaving'

const TYPING_PAUSE_MS = 200

function DraftBar({ draft }: Pick<Editor, 'draft'>) {
  if (draft.size === 0) return null
  const missing = draft.missing.map(({ name }) => name)
  const next = missing.length > 0 ? `Fill in ${and(missing)}.` : 'Press Enter to save it.'
  return (
    <div role="status" className="banner" data-tone={draft.error ? 'error' : undefined}>
      <span>The new row is not saved yet. {draft.error ? messageOf(draft.error) : next}</span>
      <span className="spacer" />
      <Button flex="none" variant="default" onClick={draft.discard}>
        Discard
      </Button>
      <Button flex="none" disabled={missing.length > 0} onClick={draft.save}>
        Save row
      </Button>
    </div>
  )
}

/** One table: its toolbar, grid and row history. */
export function TableView({ table }: { table: Table }) {
  const { db, member, route, go } = useDatabase()
  const editable = member && !table.view && !route.asOf
  const gridRef = useRef<HTMLDivElement>(null)
  const focusGrid = () => gridRef.current?.focus({ preventScroll: true })
  const [search, setSearch] = useState('')
  const [filters, setFilters] = useState<Filter[]>([])
  const [sort, setSort] = useState<Sort>()
  const [showHistory, setShowHistory] = useState(false)
  const [widths, setWidths] = useState<ReadonlyMap<string, number>>()

  // Someone may remove a column that is being sorted or filtered by.
  const exists = ({ column }: { column: string }) => table.columns.some(({ name }) => name === column)
  const [settledSearch] = useDebouncedValue(search.trim(), TYPING_PAUSE_MS)
  const [settledFilters] = useDebouncedValue(filters, TYPING_PAUSE_MS)
  const view: View = {
    table: table.name,
    asOf: route.asOf?.id,
    search: settledSearch,
    filters: settledFilters.filter((filter) => exists(filter) && isComplete(filter)),
    sort: sort && exists(sort) ? [sort] : [],
  }
  const narrowed = Boolean(view.search) || Boolean(view.filters?.length)

  const saving = useSaving(db, table)
  const rows = useTableRows(db, view, (cell) => saving.pending.has(cell))
  const rowCount = rows.total === undefined ? 0 : rows.total + (editable ? 1 : 0)
  const picked = useRowSelection(rows, JSON.stringify(view), { rows: rowCount, columns: table.columns.length })
  const editor = useEditing({ db, table, rows, picked, saving, focusGrid })
  const range = rangeActions({ db, table, view, rows, picked, saving, editor })
  const { anchor } = picked.selection
  const current = rows.at(anchor.row)

  // Widths are fitted once, so that columns do not jump as values change.
  if (!widths && rows.total) {
    const first = rows.held(0, Math.min(50, rows.total)) ?? []
    const shown = (name: string) =>
      first.map(({ cells }) => cells.get(name)?.label?.concat('  ') ?? cells.get(name)?.value)
    setWidths(new Map(table.columns.map(({ name }) => [name, fitWidth(name, shown(name))])))
  }

  // Rows that were added on other devices have ids of fifteen digits.
  const hasLongIds = ({ name, autoIncrement }: Column) =>
    autoIncrement && rows.find(({ cells }) => (cells.get(name)?.value?.length ?? 0) > 9) !== undefined

  const addFilter = (position: number) => {
    const column = table.columns[position]
    if (column) setFilters([...filters.filter(exists), filterFor(column)])
  }
  const columns = table.columns.map((column, position): GridColumn => {
    const sorted = sort?.column === column.name ? sort : undefined
    return {
      id: column.name,
      width: Math.max(widths?.get(column.name) ?? (column.autoIncrement ? 90 : 170), hasLongIds(column) ? 165 : 0),
      numeric: isNumeric(column.kind),
      sort: sorted && (sorted.descending ? 'descending' : 'ascending'),
      heading: (
        <ColumnHeading
          {...{ db, table, column, editable }}
          sort={sorted}
          onSort={setSort}
          onFilter={() => addFilter(position)}
        />
      ),
    }
  })

  function showAllRows() {
    setSearch('')
    setFilters([])
    setSort(undefined)
  }

  function addRow() {
    const column = table.columns.findIndex(({ autoIncrement, generated }) => !autoIncrement && !generated)
    picked.selectCell({ row: rowCount - 1, column })
    focusGrid()
  }

  return (
    <div className="panes">
      <div className="pane">
        <TableToolbar
          {...{ table, editable, saving, search }}
          onSearch={setSearch}
          onFilter={() => addFilter(anchor.column)}
          onAddRow={addRow}
          onDeleteRows={range.rowCount > 0 ? range.deleteRows : undefined}
          onToggleHistory={() => setShowHistory(!showHistory)}
        />
        <FilterBar columns={table.columns} filters={filters.filter(exists)} onChange={setFilters} />
        {rows.error && !editor.editing ? (
          <Failed title="These rows could not be read" error={rows.error} onRetry={rows.retry} />
        ) : (
          <TableGrid
            {...{ db, table, columns, rowCount, editable, rows, picked, editor, saving, range, gridRef }}
            onShowHistory={() => setShowHistory(true)}
          />
        )}
        {rows.total === undefined &&
          !rows.error &&
          (narrowed || sort ? (
            <Waiting label={narrowed ? 'Searching' : 'Sorting'} onCancel={showAllRows} />
          ) : (
            <Waiting label="Reading the rows" />
          ))}
        <DraftBar draft={editor.draft} />
        {current?.conflict && (
          <div className="banner" data-tone="warning">
            <TriangleAlert />A change to this row is parked, and waits for review.
            <Button variant="default" onClick={() => go({ screen: 'conflicts', conflict: current.conflict })}>
              Review
            </Button>
          </div>
        )}
        <div className="statusbar">
          <span role="status">{rows.total !== undefined && count(rows.total, narrowed ? 'matching row' : 'row')}</span>
          {range.rowCount > 1 && <span>{range.rowCount.toLocaleString('en')} selected</span>}
          {rows.total === 0 && editable && !narrowed && (
            <span>Type in the blank row, or paste from a spreadsheet.</span>
          )}
          {saving.busy && <Waiting label="Saving" inline />}
          {table.view && <span>A view, which cannot be edited</span>}
          <span className="spacer" />
          <span className="clip">{editable && <TableFreshness table={table.name} />}</span>
        </div>
      </div>
      {showHistory && <RowHistory table={table} row={current} onClose={() => setShowHistory(false)} />}
    </div>
  )
}
