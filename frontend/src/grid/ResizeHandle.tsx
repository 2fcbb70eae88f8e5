import { clamp } from '@mantine/hooks'
import { useRef } from 'react'
import classes from './Grid.module.css'

/** The edge of a heading, which is dragged to set the column's width. */
export function ResizeHandle({ width, onResize }: { width: number; onResize: (width: number) => void }) {
  const leftEdge = useRef(0)
  return (
    <div
      className={classes.handle}
      onPointerDown={(event) => {
        leftEdge.current = event.clientX - width
        event.currentTarget.setPointerCapture(event.pointerId)
      }}
      onPointerMove={(event) => {
        if (event.currentTarget.hasPointerCapture(event.pointerId)) {
          onResize(clamp(event.clientX - leftEdge.current, 60, 1200))
        }
      }}
    />
  )
}
