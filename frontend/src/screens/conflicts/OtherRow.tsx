import { Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { backend } from '../../api/backend'
import { dataKey } from '../../api/queries'
import { useDatabase } from '../../ui/navigation'

/** The second row of a rule that spans two, if it is still there. */
export function OtherRow({ table, rowKey }: { table: string; rowKey: string[] }) {
  const { db } = useDatabase()
  const row = useQuery({
    queryKey: dataKey(db, 'row', table, rowKey),
    queryFn: () => backend.Row(db, table, rowKey),
  }).data
  if (!row) return null
  return (
    <Text lineClamp={2} flex="none">
      <b>The other row, in {table}:</b> {row.cells.map((cell) => cell?.slice(0, 60) ?? '–').join(' · ')}
    </Text>
  )
}
