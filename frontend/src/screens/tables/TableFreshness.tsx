import { useQuery } from '@tanstack/react-query'
import { backend } from '../../api/backend'
import { staleness } from '../../ui/freshness'
import { useDatabase, useStatus } from '../../ui/navigation'
import { useNow } from '../../ui/Time'

/** How current one table is, in words. */
export function TableFreshness({ table }: { table: string }) {
  const { db } = useDatabase()
  const { state, root } = useStatus()
  const now = useNow()
  const { data } = useQuery({
    queryKey: ['freshness', db, table, state, root, Math.floor(now / 5000)],
    queryFn: () => backend.Freshness(db, table, []),
    placeholderData: (previous) => previous,
    gcTime: 0,
  })
  if (!data) return null
  if (state === 'alone') return 'Only this device has this table'
  if (data.knownStale) return 'Newer changes to this table are on their way'
  return state === 'synced' ? 'This table is up to date' : staleness(data.lastSync, now)
}
