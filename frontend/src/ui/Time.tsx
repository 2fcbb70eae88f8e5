import { useSyncExternalStore } from 'react'
import { ago, moment } from './words'

const TICK_MS = 1000

function subscribe(onTick: () => void) {
  const timer = setInterval(onTick, TICK_MS)
  return () => clearInterval(timer)
}

const tick = () => Math.floor(Date.now() / TICK_MS) * TICK_MS

/** The time, to the second. */
export const useNow = () => useSyncExternalStore(subscribe, tick)

/** "3 min ago", kept current, with the exact time on hover. */
export function Ago({ time }: { time: string }) {
  const words = useSyncExternalStore(subscribe, () =>
    Math.abs(tick() - Date.parse(time)) < 60_000 ? 'just now' : ago(time, tick()),
  )
  return (
    <time dateTime={time} title={moment(time)}>
      {words}
    </time>
  )
}
