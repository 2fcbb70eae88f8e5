import { useState } from 'react'
import { single, within, type Position, type Selection, type Size } from '../../grid/selection'
import type { PagedRows } from '../../grid/usePagedRows'
import type { TableRow } from './rows'

/** The id of the blank row at the end of a table. */
export const NEW_ROW = 'new'

/** A position that remembers which row was there. */
export interface Pinned extends Position {
  id: string | undefined
}

export function pin(rows: PagedRows<TableRow>, at: Position): Pinned {
  return { row: at.row, column: at.column, id: at.row === rows.total ? NEW_ROW : rows.at(at.row)?.id }
}

/** Where a pinned row is now, after others have added, removed or reordered rows. */
export function follow(rows: PagedRows<TableRow>, at: Pinned): Pinned {
  if (at.id === undefined) return rows.at(at.row) ? pin(rows, at) : at
  if (rows.at(at.row)?.id === at.id) return at
  const row = (at.id === NEW_ROW ? rows.total : rows.find(({ id }) => id === at.id)) ?? at.row
  return row === at.row ? at : { ...at, row }
}

/** A selection that stays on its rows as they move, and goes back to the top when `view` changes. */
export function useRowSelection(rows: PagedRows<TableRow>, view: string, size: Size) {
  const origin: Pinned = { row: 0, column: 0, id: undefined }
  const [state, setState] = useState({ anchor: origin, focus: origin, moves: 0, view })
  const [anchor, focus] = [follow(rows, state.anchor), follow(rows, state.focus)]
  if (view !== state.view) {
    const top = { ...origin, column: anchor.column }
    setState({ anchor: top, focus: top, moves: state.moves + 1, view })
  } else if (anchor !== state.anchor || focus !== state.focus) setState({ ...state, anchor, focus })

  function select(next: Selection) {
    // The anchor of a long range is out of view, and must keep the id that it had.
    const from =
      next.anchor.row === anchor.row && !rows.at(anchor.row) ? { ...anchor, ...next.anchor } : pin(rows, next.anchor)
    setState((old) => ({ ...old, anchor: from, focus: pin(rows, next.focus), moves: old.moves + 1 }))
  }

  /** Selects whichever row is there when the grid is next drawn. */
  function selectPlace(at: Position) {
    const place = { ...at, id: undefined }
    setState((old) => ({ ...old, anchor: place, focus: place, moves: old.moves + 1 }))
  }

  return {
    selection: { anchor: within(anchor, size), focus: within(focus, size) },
    /** The rows that were picked as the range's corners. */
    corners: [anchor, focus],
    /** Counts the person's own moves, which are the ones to scroll to. */
    moves: state.moves,
    select,
    selectPlace,
    selectCell: (at: Position) => select(single(within(at, size))),
  }
}

export type RowSelection = ReturnType<typeof useRowSelection>
