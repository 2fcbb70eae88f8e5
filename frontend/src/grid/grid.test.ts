import { describe, expect, it } from 'vitest'
import { checkRangeSize, fromClipboard, toClipboard } from './clipboard'
import { MAX_HEIGHT, reveal, track } from './scroll'
import { move, single } from './selection'

describe('track', () => {
  it('leaves a short list unscaled', () => {
    expect(track(100, 30, 600)).toEqual({ height: 3000, maxTop: 2400, scale: 1 })
  })

  it('reaches the last of 5 million rows within the height that browsers allow', () => {
    const { height, scale } = track(5_000_000, 30, 600)
    expect(height).toBe(MAX_HEIGHT)
    expect((height - 600) * scale + 600).toBeCloseTo(150_000_000)
  })

  it('scrolls no further than needed', () => {
    expect([reveal(100, 600, 300, 30), reveal(100, 600, 60, 30), reveal(100, 600, 900, 30)]).toEqual([100, 60, 330])
  })
})

describe('move', () => {
  const from = single({ row: 5, column: 2 })
  const press = (key: string, held = {}) =>
    move(from, { key, shiftKey: false, ctrlKey: false, metaKey: false, ...held }, { rows: 50, columns: 3 }, 20)

  it('stops at the edges', () => {
    expect(press('ArrowRight')).toEqual(from)
    expect(press('PageUp')).toEqual(single({ row: 0, column: 2 }))
    expect(press('ArrowDown', { metaKey: true })).toEqual(single({ row: 49, column: 2 }))
  })

  it('extends with Shift', () => {
    expect(press('Home', { shiftKey: true })).toEqual({ anchor: from.anchor, focus: { row: 5, column: 0 } })
  })

  it('lets Tab leave from the last column', () => {
    expect(press('Tab')).toBeNull()
    expect(press('Tab', { shiftKey: true })).toEqual(single({ row: 5, column: 1 }))
  })
})

describe('clipboard', () => {
  it.each([
    [[['a\tb', 'two\nlines', 'say "hi"', '007', '-5', ' padded ']]],
    [[['=1+1', "'=1+1", '@x', '-a', "'plain"]]],
    [[['a'], [''], ['']]],
    [[['']]],
  ])('reads back %j', (rows) => {
    expect(fromClipboard(toClipboard(rows))).toEqual(rows)
  })

  it('keeps formulas from running, and numbers as numbers', () => {
    expect(toClipboard([['=1+1', '-2.5', '-2+3', null]])).toBe("'=1+1\t-2.5\t'-2+3\t")
  })

  it('reads what spreadsheets write', () => {
    expect(fromClipboard('a\t1\r\nb\t2\r\n')).toEqual([
      ['a', '1'],
      ['b', '2'],
    ])
    expect(fromClipboard('"Best" bolts\t3\n2" nails\t4\n')).toEqual([
      ['"Best" bolts', '3'],
      ['2" nails', '4'],
    ])
  })

  it('refuses a range past the limit', () => {
    expect(() => checkRangeSize(100_001)).toThrow('Use Import or Export')
  })
})
