import { useSyncExternalStore } from 'react'
import { ago, moment } from './words'

const TICK_MS = 5000

function subscribe(onTick: () => void) {
  const timer = setInterval(onTick, TICK_MS)
  return () => clearInterval(timer)
}

/** The time, rounded up to the next tick so that nothing looks fresher than it is. */
export function useNow(): number {
  return useSyncExternalStore(subscribe, () => Math.ceil(Date.now() / TICK_MS) * TICK_MS)
}

/** "3 min ago", kept current, with the exact time on hover. */
export function Ago({ time }: { time: string }) {
  return (
    <time dateTime={time} title={moment(time)}>
      {ago(time, useNow())}
    </time>
  )
}
