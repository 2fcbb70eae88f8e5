import { Badge } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { backend } from '../../api/backend'
import { logKey } from '../../api/queries'
import type { EventID, EventInfo } from '../../api/types'

type State = EventInfo['state']

export const EVENT_STATES: Record<State, { label: string; color: string; meaning: string }> = {
  finalized: { label: 'Finalized', color: 'gray', meaning: 'Applied, with a fixed place in the history' },
  tentative: { label: 'Tentative', color: 'blue', meaning: 'Applied, and waiting to hear from the others' },
  parked: { label: 'Parked', color: 'yellow', meaning: 'Not applied, because it clashes with another change' },
  resolved: { label: 'Resolved', color: 'green', meaning: 'Was parked, and has been reviewed' },
}

/** A mark centred on the origin. Each state has its own shape, so that colour is free to show the member. */
export function Shape({ state }: { state: State | 'join' }) {
  const hollow = { fill: 'var(--surface)', stroke: 'currentColor', strokeWidth: 2, strokeLinejoin: 'round' } as const
  switch (state) {
    case 'finalized':
      return <circle r={5.5} fill="currentColor" />
    case 'tentative':
      return <circle r={5} {...hollow} />
    case 'parked':
      return <path d="M0-8 8.5 7H-8.5ZM0-2V1.5M0 4V4.1" {...hollow} strokeLinecap="round" />
    case 'resolved':
      return <path d="M-7-7H7V7H-7ZM-3.5 0-1 3 3.5-3" {...hollow} />
    case 'join':
      return <path d="M0-7 7 0 0 7-7 0Z" fill="currentColor" />
  }
}

export function ShapeIcon({ state }: { state: State | 'join' }) {
  return (
    <svg aria-hidden width={13} height={13} viewBox="-10 -10 20 20">
      <Shape state={state} />
    </svg>
  )
}

export function StateBadge({ state }: { state: State }) {
  const { label, color, meaning } = EVENT_STATES[state]
  return (
    <Badge color={color} title={meaning} flex="none" leftSection={<ShapeIcon state={state} />}>
      {label}
    </Badge>
  )
}

export function useEventDetail(db: string, id: EventID) {
  return useQuery({ queryKey: logKey(db, 'event', id), queryFn: () => backend.Event(db, id) })
}
