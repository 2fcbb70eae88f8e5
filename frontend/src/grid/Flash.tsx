import { useLayoutEffect, useRef } from 'react'
import classes from './Grid.module.css'

/** Tints a cell for a few seconds from the time `at`, however often the cell is redrawn. */
export function Flash({ at }: { at: number }) {
  const ref = useRef<HTMLSpanElement>(null)
  useLayoutEffect(() => {
    const fade = ref.current?.animate({ opacity: [1, 1, 0] }, { duration: 3000, delay: at - Date.now() })
    return () => fade?.cancel()
  }, [at])
  return <span ref={ref} className={classes.flash} data-flash />
}
