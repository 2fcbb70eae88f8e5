import { createContext, use } from 'react'
import type { EventID, EventInfo, Status } from '../api/types'

export type Screen = 'tables' | 'sql' | 'history' | 'conflicts' | 'members'

/** Where the person is in a database. Each screen's part stays as it was while another is shown. */
export interface Route {
  screen: Screen
  table?: string
  /** The tables are shown as they were just after this event. */
  asOf?: EventInfo
  event?: EventID
  conflict?: EventID
}

export interface OpenDatabase {
  db: string
  /** False once this device has been removed, when its copy can only be read. */
  member: boolean
  route: Route
  go: (change: Partial<Route>) => void
}

export const DatabaseContext = createContext<OpenDatabase | null>(null)

// Apart from the rest, so that a heartbeat redraws only what shows the status.
export const StatusContext = createContext<Status | null>(null)

function required<T>(value: T | null): T {
  if (value === null) throw new Error('no database is open')
  return value
}

export const useDatabase = () => required(use(DatabaseContext))
export const useStatus = () => required(use(StatusContext))
