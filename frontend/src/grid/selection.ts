import { clamp } from '@mantine/hooks'

export interface Position {
  row: number
  column: number
}

/** A rectangle of cells. Typing goes to `anchor`; Shift and an arrow move `focus`. */
export interface Selection {
  anchor: Position
  focus: Position
}

export interface Size {
  rows: number
  columns: number
}

export const single = (at: Position): Selection => ({ anchor: at, focus: at })

/** The rectangle's edges, all inclusive. */
export function bounds({ anchor, focus }: Selection) {
  return {
    top: Math.min(anchor.row, focus.row),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  }
}

export function within({ row, column }: Position, size: Size): Position {
  return { row: clamp(row, 0, Math.max(0, size.rows - 1)), column: clamp(column, 0, Math.max(0, size.columns - 1)) }
}

type Key = Pick<KeyboardEvent, 'key' | 'shiftKey' | 'ctrlKey' | 'metaKey'>

/** Where a key moves the selection, as in a spreadsheet. Null leaves the key to others. */
export function move(selection: Selection, event: Key, size: Size, rowsPerScreen: number): Selection | null {
  const far = event.ctrlKey || event.metaKey
  if (far && event.key.toLowerCase() === 'a') {
    return { anchor: { row: 0, column: 0 }, focus: within({ row: Infinity, column: Infinity }, size) }
  }
  if (event.key === 'Tab') {
    // Past either end of a row, Tab leaves the grid, so that the keyboard is never trapped.
    const column = selection.anchor.column + (event.shiftKey ? -1 : 1)
    return column < 0 || column >= size.columns ? null : single({ row: selection.anchor.row, column })
  }
  const step = far ? Infinity : 1
  const steps: Partial<Record<string, [number, number]>> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-rowsPerScreen, 0],
    PageDown: [rowsPerScreen, 0],
    Home: [far ? -Infinity : 0, -Infinity],
    End: [far ? Infinity : 0, Infinity],
  }
  const by = steps[event.key]
  if (!by) return null
  const from = event.shiftKey ? selection.focus : selection.anchor
  const to = within({ row: from.row + by[0], column: from.column + by[1] }, size)
  return event.shiftKey ? { anchor: selection.anchor, focus: to } : single(to)
}
