import { useEffect, useEffectEvent } from 'react'
import { on } from './backend'
import type { PushedEvents } from './types'

/** Listens to the backend while the component is shown. */
export function usePushed<Name extends keyof PushedEvents>(name: Name, listener: (event: PushedEvents[Name]) => void) {
  const onEvent = useEffectEvent(listener)
  useEffect(() => on(name, (event) => onEvent(event)), [name])
}
