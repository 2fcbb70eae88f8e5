import { backend } from '../../api/backend'
import type { Cell, Column, Edit, Table } from '../../api/types'
import { checkRangeSize, fromClipboard, toClipboard } from '../../grid/clipboard'
import { bounds } from '../../grid/selection'
import type { PagedRows } from '../../grid/usePagedRows'
import { confirm } from '../../ui/dialogs'
import { messageOf, report } from '../../ui/errors'
import { count } from '../../ui/words'
import { readRows, type TableCell, type TableRow, type View } from './rows'
import type { Editor } from './useEditing'
import { NEW_ROW, type RowSelection } from './useRowSelection'
import type { Saving } from './useSaving'
import { cleared, parseValue } from './values'

/** The last range copied here. Text alone cannot tell no value from empty text, or two links of one name apart. */
let copied: { text: string; columns: Column[]; cells: Cell[][] } | undefined

/** Finds the rows that pasted names or keys mean, asking once for each. */
function linkFinder(db: string, table: string) {
  const found = new Map<string, string>()
  return async (column: Column, text: string): Promise<string> => {
    const id = JSON.stringify([column.name, text])
    const known = found.get(id)
    if (known !== undefined) return known
    const choices = await backend.Choices(db, table, column.name, text)
    const named = choices.filter(({ label }) => label.toLowerCase() === text.toLowerCase())
    const [match, second] = named.length > 0 ? named : choices.filter(({ value }) => value === text)
    if (!match || second)
      throw new Error(`${column.design.linkTable} has ${match ? 'several rows' : 'no row'} of that name`)
    found.set(id, match.value)
    return match.value
  }
}

interface Parts {
  db: string
  table: Table
  view: View
  rows: PagedRows<TableRow>
  picked: RowSelection
  saving: Saving
  editor: Editor
}

/** Copies, pastes, clears and deletes the selected range, each as one transaction. */
export function rangeActions({ db, table, view, rows, picked, saving, editor }: Parts) {
  const { cellOf } = editor
  const { top, bottom, left, right } = bounds(picked.selection)
  const columns = table.columns.slice(left, right + 1)
  const rowCount = Math.max(0, Math.min(bottom + 1, rows.total ?? 0) - top)

  /** The stored rows among `height` from the selection's top. */
  async function read(height: number, width: number): Promise<TableRow[]> {
    checkRangeSize(height * width)
    const end = Math.max(top, Math.min(top + height, rows.total ?? 0))
    const held = rows.held(top, end)
    const whole = held?.every((row) => ![...row.cells.values()].some((cell) => cell.clipped))
    const found = held && whole ? held : await readRows(db, view, top, end)
    const moved = picked.corners.some(({ row, id }) => id && id !== NEW_ROW && row < end && found[row - top]?.id !== id)
    if (moved) throw new Error('the rows have moved since you selected them: select them again')
    return found
  }

  const set = (row: TableRow, { name }: Column, value: Cell): Edit[] => {
    const expected = cellOf(row, name)?.value ?? null
    return value === expected ? [] : [{ kind: 'set', key: row.key, column: name, value, expected }]
  }

  async function copy() {
    const cells = (await read(rowCount, columns.length)).map((row) => columns.map(({ name }) => cellOf(row, name)))
    const each = (pick: (cell?: TableCell) => Cell) => cells.map((row) => row.map(pick))
    const text = toClipboard(each((cell) => cell?.label ?? cell?.value ?? null))
    copied = { text, columns, cells: each((cell) => cell?.value ?? null) }
    await backend.CopyText(text)
  }

  async function clear() {
    if (rowCount === 0) return
    const editable = columns.filter(({ generated }) => !generated)
    const targets = await read(rowCount, columns.length)
    await saving.save(targets.flatMap((row) => editable.flatMap((column) => set(row, column, cleared(column)))))
  }

  async function paste() {
    const text = await backend.PasteText()
    const own = copied?.text === text ? copied : undefined
    if (text === '' && !own) return
    const source = fromClipboard(text)
    const sourceWidth = source.reduce((widest, line) => Math.max(widest, line.length), 0)
    // One cell fills the whole selection, as in a spreadsheet.
    const fill = source.length === 1 && sourceWidth === 1
    if (fill && rowCount === 0) {
      // One value is only a part of the new row, so it is entered as if typed.
      editor.begin(picked.selection.anchor, source[0]?.[0])
      return
    }
    const [height, width] = fill ? [rowCount, columns.length] : [source.length, sourceWidth]
    const into = table.columns.slice(left, left + width)
    if (into.length < width) {
      throw new Error(`the copied range has ${count(width, 'column')}, and from here there is room for ${into.length}`)
    }
    const targets = await read(height, width)
    const findLink = linkFinder(db, table.name)

    async function valueFor(column: Column, y: number, x: number): Promise<Cell> {
      const from = own?.columns[x]
      const exact = from?.kind === column.kind && from.design.linkTable === column.design.linkTable
      const value = exact ? own?.cells[y]?.[x] : undefined
      if (value !== undefined) return value
      const typed = source[y]?.[x] ?? ''
      try {
        if (typed === '') return null
        return column.kind === 'link' ? await findLink(column, typed.trim()) : parseValue(column, typed)
      } catch (error) {
        throw new Error(`pasted row ${y + 1} has “${typed.slice(0, 80)}”. ${messageOf(error)}`, { cause: error })
      }
    }

    const edits: Edit[] = []
    for (let y = 0; y < height; y++) {
      const row = targets[y]
      const values: [string, Cell][] = []
      for (const [x, column] of into.entries()) {
        // A copy of a row gets a key of its own.
        if (column.generated || (!row && own && column.autoIncrement)) continue
        const value = await (fill ? valueFor(column, 0, 0) : valueFor(column, y, x))
        if (row) edits.push(...set(row, column, value ?? cleared(column)))
        else if (value !== null) values.push([column.name, value])
      }
      if (values.length > 0) edits.push({ kind: 'insert', values: Object.fromEntries(values) })
    }
    await saving.save(edits)
  }

  async function deleteRows() {
    const targets = await read(rowCount, 1)
    if (targets.length === 0) return
    const remove = () => saving.save(targets.map(({ key }) => ({ kind: 'delete', key })))
    confirm(`Delete ${count(targets.length, 'row')}?`, 'This deletes for every member. Undo brings the rows back.', {
      action: 'Delete',
      danger: true,
      onSubmit: () => remove().then(() => picked.selectPlace({ row: top, column: left })),
    })
  }

  const attempt = (work: () => Promise<void>, failure: string) => () => void work().catch(report(failure))
  return {
    rowCount,
    copy: attempt(copy, 'Nothing was copied'),
    cut: attempt(() => copy().then(clear), 'Nothing was cut'),
    paste: attempt(paste, 'Nothing was pasted'),
    clear: attempt(clear, 'Nothing was cleared'),
    deleteRows: attempt(deleteRows, 'Nothing was deleted'),
  }
}
