import { clamp } from '@mantine/hooks'
import { useEffectEvent, useLayoutEffect, useState } from 'react'
import { reveal, track } from './scroll'

const OVERSCAN = 6

/** Works out which rows of a long list are in view, and where to draw them. */
export function useVirtualRows(element: HTMLElement | null, count: number, rowHeight: number, headerHeight = 0) {
  // `exact` keeps a position that falls between two pixels of a scaled scrollbar.
  const [view, setView] = useState({ scrollTop: 0, left: 0, width: 0, height: 0, exact: NaN })
  const viewport = Math.max(0, view.height - headerHeight)
  const { height, maxTop, scale } = track(count, rowHeight, viewport)
  const top = clamp(scale === 1 || Number.isNaN(view.exact) ? view.scrollTop * scale : view.exact, 0, maxTop)

  function scrollTo(position: number) {
    if (!element) return
    const exact = clamp(position, 0, maxTop)
    element.scrollTo({ top: exact / scale })
    const { scrollTop } = element
    setView((old) => ({ ...old, scrollTop, exact }))
  }

  const onWheel = useEffectEvent((event: WheelEvent) => {
    if (event.ctrlKey || event.shiftKey) return
    event.preventDefault()
    element?.scrollBy({ left: event.deltaX })
    scrollTo(top + event.deltaY)
  })

  // An element loses its scroll position while its screen is hidden.
  const restore = useEffectEvent(() => element?.scrollTo({ top: view.scrollTop, left: view.left }))

  useLayoutEffect(() => {
    if (!element) return
    restore()
    const measure = () => {
      const { scrollTop, scrollLeft: left, clientWidth: width, clientHeight: height } = element
      if (width === 0) return
      setView((old) => ({ scrollTop, left, width, height, exact: old.scrollTop === scrollTop ? old.exact : NaN }))
    }
    const observer = new ResizeObserver(measure)
    observer.observe(element)
    element.addEventListener('scroll', measure, { passive: true })
    return () => {
      observer.disconnect()
      element.removeEventListener('scroll', measure)
    }
  }, [element])

  // On a scaled scrollbar the wheel would skip rows, so it moves the list instead.
  const scaled = scale > 1
  useLayoutEffect(() => {
    if (!element || !scaled) return
    const listener = (event: WheelEvent) => onWheel(event)
    element.addEventListener('wheel', listener, { passive: false })
    return () => element.removeEventListener('wheel', listener)
  }, [element, scaled])

  const shift = scaled ? Math.round(top - view.scrollTop) : 0
  const first = Math.max(0, Math.floor(top / rowHeight) - OVERSCAN)
  const end = Math.min(count, Math.ceil((top + viewport) / rowHeight) + OVERSCAN)
  return {
    height,
    first,
    end,
    indexes: Array.from({ length: Math.max(0, end - first) }, (_, i) => first + i),
    viewport,
    left: view.left,
    width: view.width,
    rowsPerScreen: Math.max(1, Math.floor(viewport / rowHeight)),
    offsetOf: (index: number) => index * rowHeight - shift,
    revealRow: (index: number) => scrollTo(reveal(top, viewport, index * rowHeight, rowHeight)),
  }
}
