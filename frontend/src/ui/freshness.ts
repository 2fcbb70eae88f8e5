import { CircleCheck, CircleDashed, CirclePause, Laptop, RefreshCw, TriangleAlert, WifiOff } from 'lucide-react'
import { isNever } from '../api/backend'
import type { MemberStatus, Status, Time } from '../api/types'
import { ago, count } from './words'

/** Each state has its own icon, so that colour is never the only sign. */
export const STATES = {
  alone: { color: 'gray', Icon: Laptop, advice: 'Invite someone to share it, and to have a second copy.' },
  synced: { color: 'green', Icon: CircleCheck, advice: 'Changes reach everyone as they are made.' },
  partial: { color: 'blue', Icon: CircleDashed, advice: 'Those who are away will catch up when they are back.' },
  'catching-up': { color: 'blue', Icon: RefreshCw, advice: 'Changes are on their way. You can keep working.' },
  offline: {
    color: 'yellow',
    Icon: WifiOff,
    advice: 'Nobody else can be reached. Keep working: changes merge when you are on the same network again.',
  },
  paused: { color: 'gray', Icon: CirclePause, advice: 'Nothing is sent or received until you resume.' },
  faulty: { color: 'red', Icon: TriangleAlert, advice: 'Something is keeping this device from syncing.' },
} satisfies Record<Status['state'], unknown>

export function presence(member: MemberStatus, now: number): string {
  if (member.self) return 'This device'
  if (member.online) return 'Online'
  return isNever(member.lastSeen) ? 'Not seen yet' : `Last seen ${ago(member.lastSeen, now)}`
}

export function outstanding(member: MemberStatus): string {
  return member.outstanding > 0 ? `${count(member.outstanding, 'change')} to receive` : 'Has every change'
}

/** How much of the others' work may be missing here. */
export function staleness(lastSync: Time, now: number): string {
  if (isNever(lastSync)) return 'May be behind: a member has not been heard from yet'
  return `May be behind: last had everyone’s changes ${ago(lastSync, now)}`
}
