import type { EventID, EventInfo } from '../../api/types'

/** A place in the graph. Rows count from the newest event, and a join sits between two of them. */
interface Point {
  lane: number
  row: number
}

export interface Edge {
  from: Point
  to: Point
  /** The end whose lane the line runs along, or between the lanes if both are taken. */
  along: 'from' | 'to' | 'between'
  kind: 'parent' | 'resolves' | 'join'
}

type Event = Pick<EventInfo, 'id' | 'author' | 'parents' | 'resolves' | 'join'>

/**
 * Places the events that are held, which may be a small part of the history, and the lines between them.
 * A line to an event that is not held runs to the row `beyond`, or is left out if that is undefined.
 */
export function layOut(events: { row: number; event: Event }[], laneOf: (author: string) => number, beyond?: number) {
  const places = new Map(events.map(({ row, event }) => [event.id, { lane: laneOf(event.author), row }]))
  const edges: Edge[] = []
  const joins: Point[] = []
  // Going from oldest to newest, the row of the latest event in each lane.
  const below = new Map<number, number>()

  function connect(from: Point, id: EventID, kind: Edge['kind']) {
    const to = places.get(id) ?? (beyond === undefined ? undefined : { lane: from.lane, row: beyond })
    if (!to) return
    // A line must not run through an event that it has nothing to do with.
    const free = ({ lane }: Point) => (below.get(lane) ?? Infinity) >= to.row
    edges.push({ from, to, kind, along: free(from) ? 'from' : free(to) ? 'to' : 'between' })
  }

  for (const { row, event } of events.toReversed()) {
    const here = { lane: laneOf(event.author), row }
    for (const id of event.parents ?? []) connect(here, id, event.resolves?.includes(id) ? 'resolves' : 'parent')
    below.set(here.lane, row)
    if (!event.join?.length) continue
    const lanes = event.join.map((id) => places.get(id)?.lane ?? here.lane)
    const join = { lane: (Math.min(...lanes) + Math.max(...lanes)) / 2, row: row - 0.5 }
    joins.push(join)
    for (const to of event.join.flatMap((id) => places.get(id) ?? []))
      edges.push({ from: join, to, kind: 'join', along: 'to' })
  }
  return { edges, joins }
}
