import { expect, it } from 'vitest'
import { layOut } from './layout'

const laneOf = (author: string) => 'ab'.indexOf(author)
const event = (id: string, parents: string[], more = {}) => ({ id, author: id.charAt(0), parents, ...more })
const rows = (...events: ReturnType<typeof event>[]) => events.map((each, row) => ({ row, event: each }))

it('draws a fork, its join and the resolution of the parked side', () => {
  const { edges, joins } = layOut(
    rows(
      event('b2', ['a1', 'b1'], { resolves: ['b1'] }),
      event('b1', ['a0'], { join: ['a1', 'b1'] }),
      event('a1', ['a0']),
      event('a0', []),
    ),
    laneOf,
  )
  expect(joins).toEqual([{ lane: 0.5, row: 0.5 }])
  expect(edges.map(({ from, to, kind, along }) => `${kind} ${from.row}>${to.row} along ${along}`)).toEqual([
    'parent 2>3 along from',
    'parent 1>3 along from',
    'join 0.5>2 along to',
    'join 0.5>1 along to',
    'parent 0>2 along to',
    'resolves 0>1 along from',
  ])
})

it('steers a line round the events of both lanes', () => {
  const { edges } = layOut(rows(event('a2', ['b0']), event('b1', []), event('a1', []), event('b0', [])), laneOf)
  expect(edges.map(({ along }) => along)).toEqual(['between'])
})

it('runs a line off the end only when asked to', () => {
  const held = rows(event('b1', ['elsewhere']))
  expect(layOut(held, laneOf).edges).toEqual([])
  expect(layOut(held, laneOf, 50).edges[0]?.to).toEqual({ lane: 1, row: 50 })
})
