/** Browsers cap an element's height, some near 17 million pixels, so longer lists are scaled into this. */
export const MAX_HEIGHT = 8_000_000

/** How a list of any length maps onto a scrollbar. */
interface Track {
  /** The height of the element that holds the rows. */
  height: number
  /** The furthest that the list can scroll, in its own pixels. */
  maxTop: number
  /** List pixels per scrollbar pixel: 1 unless the list is over the cap. */
  scale: number
}

export function track(rows: number, rowHeight: number, viewport: number): Track {
  const full = rows * rowHeight
  const height = Math.min(full, MAX_HEIGHT)
  const maxTop = Math.max(0, full - viewport)
  return { height, maxTop, scale: full > height ? maxTop / (height - viewport) : 1 }
}

/** The least scroll from `position` that shows all of the span. */
export function reveal(position: number, viewport: number, start: number, size: number): number {
  return Math.min(start, Math.max(position, start + size - viewport))
}
