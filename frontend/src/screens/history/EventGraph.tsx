import { Badge, Text } from '@mantine/core'
import { clamp } from '@mantine/hooks'
import { useEffect, useId, useState, type KeyboardEvent } from 'react'
import type { EventID, EventInfo, MemberStatus } from '../../api/types'
import { move, single } from '../../grid/selection'
import type { PagedRows } from '../../grid/usePagedRows'
import { useVirtualRows } from '../../grid/useVirtualRows'
import { Ago } from '../../ui/Time'
import { Shape, ShapeIcon, StateBadge } from './events'
import classes from './History.module.css'
import { layOut, type Edge } from './layout'

const ROW_HEIGHT = 50
/** The names of the lanes, and room above the first event for a join. */
const HEADER_HEIGHT = 44
/** How far outside the view to look for the other end of a line. */
const REACH = 100

const colorOf = (lane: number) => `var(--member-${lane % 6})`

interface Props {
  events: PagedRows<EventInfo>
  members: Pick<MemberStatus, 'device' | 'name'>[]
  /** With a filter on, a missing parent is hidden rather than further down. */
  filtered: boolean
  selected: EventID | undefined
  onSelect: (id: EventID) => void
}

/** The history as a list, beside a graph with a lane for each member. */
export function EventGraph({ events, members, filtered, selected, onSelect }: Props) {
  const id = useId()
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null)
  // The row that a key asked for, until its page is here.
  const [wanted, setWanted] = useState<number>()
  const total = events.total ?? 0
  const view = useVirtualRows(scroller, total, ROW_HEIGHT, HEADER_HEIGHT)
  const { show } = events
  useEffect(() => show(view.first, view.end + 20), [show, view.first, view.end])

  const arrived = wanted === undefined ? undefined : events.at(wanted)?.id
  useEffect(() => {
    if (arrived && arrived !== selected) onSelect(arrived)
  }, [arrived, selected, onSelect])
  if (arrived && arrived === selected) setWanted(undefined)

  const held = Array.from({ length: view.end - view.first + 2 * REACH }, (_, i) => view.first - REACH + i).flatMap(
    (row) => {
      const event = events.at(row)
      return event ? [{ row, event }] : []
    },
  )
  const laneOf = (author: string) => {
    const lane = members.findIndex(({ device }) => device === author)
    return lane < 0 ? members.length : lane
  }
  const lanes = members.map(({ name }) => name)
  if (held.some(({ event }) => laneOf(event.author) === members.length)) lanes.push('Former')
  const laneWidth = clamp(Math.floor(340 / lanes.length), 18, 84)
  const { edges, joins } = layOut(held, laneOf, filtered ? undefined : view.end + REACH)

  const x = (lane: number) => (lane + 0.5) * laneWidth
  const y = (row: number) => (row - view.first + 1) * ROW_HEIGHT
  function path({ from, to, along }: Edge) {
    const [top, bottom] = [y(from.row), y(to.row)]
    const run =
      along === 'between' ? x(to.lane + (from.lane < to.lane ? -0.35 : 0.35)) : x((along === 'from' ? from : to).lane)
    const bend = Math.min(ROW_HEIGHT, bottom - top)
    const curve = (x1: number, x2: number, start: number) =>
      `V${start}C${x1} ${start + bend / 2} ${x2} ${start + bend / 2} ${x2} ${start + bend}`
    const leave = along === 'from' ? '' : curve(x(from.lane), run, top)
    const arrive = along === 'to' ? '' : curve(run, x(to.lane), bottom - bend)
    return `M${x(from.lane)} ${top}${leave}${arrive}V${bottom}`
  }

  const selectedRow = wanted ?? events.find((event) => event.id === selected)
  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Tab') return
    const from = single({ row: selectedRow ?? -1, column: 0 })
    const key = {
      key: event.key,
      shiftKey: false,
      metaKey: false,
      ctrlKey: event.key === 'Home' || event.key === 'End',
    }
    const row = move(from, key, { rows: total, columns: 1 }, view.rowsPerScreen)?.anchor.row
    if (row === undefined) return
    event.preventDefault()
    view.revealRow(row)
    setWanted(row)
  }

  return (
    <div ref={setScroller} className={classes.scroller}>
      <div aria-hidden className={classes.lanes}>
        {lanes.map((name, lane) => (
          <span key={lane} className="clip" title={name} style={{ width: laneWidth, color: colorOf(lane) }}>
            {name}
          </span>
        ))}
      </div>
      <div
        role="listbox"
        tabIndex={0}
        aria-label="Changes, newest first"
        aria-activedescendant={selectedRow !== undefined && view.indexes.includes(selectedRow) ? id : undefined}
        className={classes.list}
        style={{ height: view.height + 14 }}
        onKeyDown={onKeyDown}
      >
        {view.indexes.map((row) => {
          const event = events.at(row)
          return (
            <div
              key={row}
              id={row === selectedRow ? id : undefined}
              role="option"
              aria-selected={row === selectedRow}
              aria-posinset={row + 1}
              aria-setsize={total}
              className={classes.event}
              style={{ top: view.offsetOf(row) + 14, height: ROW_HEIGHT, paddingLeft: lanes.length * laneWidth + 20 }}
              onClick={() => event && onSelect(event.id)}
            >
              <div className="spacer clip">
                <Text truncate fw={500}>
                  {event?.message ?? '…'}
                </Text>
                {event && (
                  <Text size="xs" c="dimmed" truncate>
                    {event.authorName} · <Ago time={event.at} />
                  </Text>
                )}
              </div>
              {Boolean(event?.join?.length) && (
                <Badge
                  color="gray"
                  flex="none"
                  title="Work done apart was merged after this"
                  leftSection={<ShapeIcon state="join" />}
                >
                  Then joined
                </Badge>
              )}
              {event && event.state !== 'finalized' && <StateBadge state={event.state} />}
            </div>
          )
        })}
        <svg
          aria-hidden
          data-testid="graph"
          className={classes.graph}
          width={lanes.length * laneWidth}
          height={y(view.end)}
          style={{ top: view.offsetOf(view.first) + 14 - ROW_HEIGHT / 2 }}
        >
          {lanes.map((_, lane) => (
            <path key={lane} d={`M${x(lane)} 0V${y(view.end)}`} stroke="var(--line)" />
          ))}
          {edges
            .filter(({ from, to }) => from.row < view.end && to.row >= view.first)
            .map((edge, index) => (
              <path
                key={index}
                data-edge={edge.kind}
                d={path(edge)}
                fill="none"
                stroke={
                  edge.kind === 'join' ? 'var(--muted)' : colorOf((edge.along === 'to' ? edge.to : edge.from).lane)
                }
                strokeWidth={edge.kind === 'join' ? 1.5 : 2}
                strokeDasharray={edge.kind === 'resolves' ? '4 4' : undefined}
              />
            ))}
          {joins.map(({ lane, row }) => (
            <g key={row} data-node="join" transform={`translate(${x(lane)} ${y(row)})`}>
              <Shape state="join" />
            </g>
          ))}
          {held
            .filter(({ row }) => row >= view.first && row < view.end)
            .map(({ row, event: { author, state } }) => (
              <g
                key={row}
                data-node={state}
                color={colorOf(laneOf(author))}
                transform={`translate(${x(laneOf(author))} ${y(row)})`}
              >
                <Shape state={state} />
              </g>
            ))}
        </svg>
      </div>
    </div>
  )
}
