import { VisuallyHidden } from '@mantine/core'
import {
  useEffect,
  useEffectEvent,
  useId,
  useRef,
  useState,
  type CSSProperties,
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  type RefObject,
} from 'react'
import classes from './Grid.module.css'
import { ResizeHandle } from './ResizeHandle'
import { reveal } from './scroll'
import { bounds, move, single, type Position, type Selection } from './selection'
import { useVirtualRows } from './useVirtualRows'

const ROW_HEIGHT = 30
const HEADER_HEIGHT = 34
/** Keeps the last row clear of a scrollbar that is drawn over the content. */
const FOOT_HEIGHT = 12
const OVERSCAN_WIDTH = 800

export interface GridColumn {
  id: string
  heading: ReactNode
  width: number
  numeric: boolean
  sort?: 'ascending' | 'descending'
}

/** How to draw one row. */
export interface GridRow {
  /** Shown before the row's number. */
  mark?: ReactNode
  /** Shown in place of the row's number. */
  label?: ReactNode
  cell: (column: number) => ReactNode
}

interface Props {
  label: string
  columns: GridColumn[]
  rowCount: number
  /** Undefined while the row is on its way. */
  row: (index: number) => GridRow | undefined
  onShow: (first: number, end: number) => void
  selection: Selection
  onSelect: (selection: Selection) => void
  /** Scrolls the selection into view whenever it changes. */
  revealKey: unknown
  /** Sees each key first, and keeps it by calling preventDefault. */
  onKeyDown?: (event: KeyboardEvent) => void
  onActivate?: () => void
  onContextMenu?: (at: { x: number; y: number }) => void
  /** Drawn over a cell. It is outside the rows, so new data never replaces it. */
  editor?: { at: Position; content: ReactNode }
  gridRef?: RefObject<HTMLDivElement | null>
}

/** A spreadsheet-like grid that draws only the cells in view. */
export function Grid({ gridRef, editor, ...props }: Props) {
  const { columns, rowCount, selection, onSelect, onShow, revealKey } = props
  const id = useId()
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null)
  const [resized, setResized] = useState<ReadonlyMap<string, number>>(new Map())
  const dragging = useRef(false)
  const view = useVirtualRows(scroller, rowCount, ROW_HEIGHT, HEADER_HEIGHT + FOOT_HEIGHT)
  const { anchor, focus } = selection
  const range = bounds(selection)

  const gutter = 36 + 8 * Math.max(2, String(rowCount).length)
  const placed: (GridColumn & { index: number; left: number })[] = []
  let width = gutter
  for (const [index, column] of columns.entries()) {
    const columnWidth = resized.get(column.id) ?? column.width
    placed.push({ ...column, index, left: width, width: columnWidth })
    width += columnWidth
  }
  const shown = placed.filter(
    (column) =>
      column.left + column.width > view.left - OVERSCAN_WIDTH && column.left < view.left + view.width + OVERSCAN_WIDTH,
  )
  const indent = { marginRight: (shown[0]?.left ?? gutter) - gutter }

  useEffect(() => onShow(view.first, view.end), [onShow, view.first, view.end])

  const revealFocus = useEffectEvent(() => {
    const column = placed[focus.column]
    if (!scroller || !column || view.width === 0) return
    view.revealRow(focus.row)
    if (range.left === 0 && range.right === columns.length - 1) return
    scroller.scrollTo({ left: reveal(scroller.scrollLeft, view.width - gutter, column.left - gutter, column.width) })
  })
  useEffect(() => revealFocus(), [revealKey])

  // The selected row stays in view when a bar opens under the grid, or a row is added above the last.
  const keepInView = useEffectEvent(() => {
    if (view.viewport > 0 && view.indexes.includes(focus.row)) view.revealRow(focus.row)
  })
  const lastRowSelected = focus.row === rowCount - 1 && rowCount
  useEffect(() => keepInView(), [view.viewport, lastRowSelected])

  function onKeyDown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return
    props.onKeyDown?.(event)
    if (event.defaultPrevented) return
    const next = move(selection, event, { rows: rowCount, columns: columns.length }, view.rowsPerScreen)
    if (!next) return
    event.preventDefault()
    onSelect(next)
  }

  const selected = (row: number, column: number) =>
    row >= range.top && row <= range.bottom && column >= range.left && column <= range.right

  function pointAt(from: Position, to: Position) {
    return {
      onMouseDown: (event: MouseEvent) => {
        if (event.button !== 0 && selected(from.row, from.column) && selected(to.row, to.column)) return
        dragging.current = event.button === 0
        onSelect(event.shiftKey ? { anchor, focus: to } : { anchor: from, focus: to })
      },
      onMouseEnter: (event: MouseEvent<HTMLElement>) => {
        const cell = event.currentTarget
        cell.title = cell.scrollWidth > cell.clientWidth ? cell.textContent : ''
        dragging.current &&= event.buttons === 1
        if (dragging.current) onSelect({ anchor, focus: to })
      },
    }
  }

  function onContextMenu(event: MouseEvent) {
    if (!props.onContextMenu || rowCount === 0) return
    event.preventDefault()
    // The menu key sends this event to the grid itself, and a click to a cell.
    const box = event.target === event.currentTarget && document.getElementById(id)?.getBoundingClientRect()
    props.onContextMenu(box ? { x: box.left, y: box.bottom } : { x: event.clientX, y: event.clientY })
  }

  const anchorDrawn = view.indexes.includes(anchor.row) && shown.some((column) => column.index === anchor.column)
  const sizes = {
    '--row-height': `${ROW_HEIGHT}px`,
    '--header-height': `${HEADER_HEIGHT}px`,
    '--gutter-width': `${gutter}px`,
  } as CSSProperties

  return (
    <div ref={setScroller} className={classes.scroller} style={sizes}>
      <div
        ref={gridRef}
        role="grid"
        tabIndex={0}
        aria-label={props.label}
        aria-rowcount={rowCount + 1}
        aria-colcount={columns.length + 1}
        aria-multiselectable
        aria-activedescendant={anchorDrawn ? id : undefined}
        className={classes.grid}
        style={{ width, paddingBottom: FOOT_HEIGHT }}
        onKeyDown={onKeyDown}
        onMouseUp={() => (dragging.current = false)}
        onContextMenu={onContextMenu}
      >
        <div role="row" aria-rowindex={1} className={classes.header} onContextMenu={(event) => event.stopPropagation()}>
          <div role="columnheader" aria-colindex={1} className={classes.gutter} style={indent}>
            <VisuallyHidden>Row</VisuallyHidden>
          </div>
          {shown.map((column) => (
            <div
              key={column.id}
              role="columnheader"
              aria-colindex={column.index + 2}
              aria-sort={column.sort}
              className={classes.heading}
              style={{ width: column.width }}
            >
              {column.heading}
              <ResizeHandle width={column.width} onResize={(to) => setResized(new Map(resized).set(column.id, to))} />
            </div>
          ))}
        </div>
        <div role="rowgroup" className={classes.body} style={{ height: view.height }}>
          {view.indexes.map((index) => {
            const row = props.row(index)
            return (
              <div
                key={index}
                role="row"
                aria-rowindex={index + 2}
                aria-busy={!row}
                data-marked={Boolean(row?.mark)}
                className={classes.row}
                style={{ top: view.offsetOf(index) }}
              >
                <div
                  role="rowheader"
                  aria-colindex={1}
                  data-selected={index >= range.top && index <= range.bottom}
                  className={classes.gutter}
                  style={indent}
                  {...pointAt({ row: index, column: 0 }, { row: index, column: columns.length - 1 })}
                >
                  {row?.mark}
                  {row?.label ?? index + 1}
                </div>
                {shown.map((column) => {
                  const at = { row: index, column: column.index }
                  const active = index === anchor.row && column.index === anchor.column
                  return (
                    <div
                      key={column.id}
                      id={active ? id : undefined}
                      role="gridcell"
                      aria-colindex={column.index + 2}
                      aria-selected={selected(index, column.index)}
                      data-column={column.id}
                      data-active={active}
                      data-numeric={column.numeric}
                      className={classes.cell}
                      style={{ width: column.width }}
                      {...pointAt(at, at)}
                      onDoubleClick={() => {
                        onSelect(single(at))
                        props.onActivate?.()
                      }}
                    >
                      {row?.cell(column.index)}
                    </div>
                  )
                })}
              </div>
            )
          })}
        </div>
      </div>
      {editor && (
        <div
          className={classes.editor}
          style={{
            top: HEADER_HEIGHT + Math.min(view.offsetOf(editor.at.row), view.height - ROW_HEIGHT),
            left: placed[editor.at.column]?.left,
            width: placed[editor.at.column]?.width,
          }}
        >
          {editor.content}
        </div>
      )}
    </div>
  )
}
