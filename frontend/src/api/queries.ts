import { QueryClient, useQuery, type QueryKey } from '@tanstack/react-query'
import { backend, on } from './backend'
import { coalesce } from './coalesce'
import type { DatabaseInfo, EventID, Status } from './types'

// The backend says when anything changes, so nothing goes stale by itself. Calls are
// local, so they must run even when the browser believes that it is offline.
export const queryClient = new QueryClient({
  defaultOptions: { queries: { staleTime: Infinity, gcTime: 15_000, retry: false, networkMode: 'always' } },
})

/** Whatever is read under this key is read again when the database's rows, design or conflicts change. */
export const dataKey = (db: string, ...rest: unknown[]) => ['data', db, ...rest]

/** Whatever is read under this key is read again when the database's history changes. */
export const logKey = (db: string, ...rest: unknown[]) => ['log', db, ...rest]

const refreshers = new Map<string, () => Promise<void>>()

/** Reads again all that is shown under a key. It resolves once that is as new as this call. */
export function refresh(queryKey: QueryKey): Promise<void> {
  const id = JSON.stringify(queryKey)
  const refresher =
    refreshers.get(id) ??
    coalesce(async () => {
      // A first read that is under way may have missed the change, and invalidating alone would keep it.
      await queryClient.cancelQueries({ queryKey })
      await queryClient.invalidateQueries({ queryKey })
    })
  refreshers.set(id, refresher)
  return refresher()
}

export const useDevice = () => useQuery({ queryKey: ['device', 'info'], queryFn: () => backend.Device() })

export const useDatabases = () => useQuery({ queryKey: ['device', 'databases'], queryFn: () => backend.Databases() })

export const useNearby = () => useQuery({ queryKey: ['nearby'], queryFn: () => backend.Nearby() })

export function useSchema(db: string, asOf: EventID = '') {
  return useQuery({ queryKey: dataKey(db, 'schema', asOf), queryFn: () => backend.Schema(db, asOf) })
}

const historyOf = (status?: Status | null) => [status?.commit, status?.events, status?.tentative].join()

/** Keeps all that is shown current from what the backend pushes. */
export function followBackend() {
  const databases = ['device', 'databases']
  on('device', () => void refresh(['device']))
  on('nearby', (state) => queryClient.setQueryData(['nearby'], state))
  on('changed', ({ database, status, tables, history }) => {
    const known = queryClient.getQueryData<DatabaseInfo[]>(databases)
    const before = known?.find(({ name }) => name === database)?.status
    if (queryClient.isFetching({ queryKey: databases })) void refresh(databases)
    queryClient.setQueryData(
      databases,
      known?.map((info) => (info.name === database ? { ...info, status } : info)),
    )
    const changed = tables.length > 0 || before?.root !== status.root || before.parked !== status.parked
    if (changed) void refresh(dataKey(database))
    if (changed || history || historyOf(before) !== historyOf(status)) void refresh(logKey(database))
  })
}
