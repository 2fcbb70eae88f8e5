import { Anchor, Button, CloseButton, Group, Text, Title } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { logKey } from '../../api/queries'
import type { EventInfo, Table } from '../../api/types'
import { ErrorNote } from '../../ui/errors'
import { Waiting } from '../../ui/jobs'
import { useDatabase } from '../../ui/navigation'
import { Ago } from '../../ui/Time'
import { ColumnValue } from '../../ui/Value'
import { StateBadge, useEventDetail } from '../history/events'
import { rowId, type TableRow } from './rows'
import classes from './Tables.module.css'

const STEP = 20

function Change({ table, row, event }: { table: Table; row: TableRow; event: EventInfo }) {
  const { db, go } = useDatabase()
  const diff = useEventDetail(db, event.id).data?.diff?.find((each) => each.table === table.name)
  const { base, changed } = diff?.rows?.find(({ key }) => rowId(key ?? []) === row.id) ?? {}
  const cells = base && changed && diff?.columns?.map((name, i) => ({ name, from: base[i], to: changed[i] }))
  return (
    <li className={classes.change}>
      <Group justify="space-between" gap="xs" wrap="nowrap">
        <Text fw={600} truncate>
          {event.authorName}
        </Text>
        <Anchor component="button" size="xs" flex="none" onClick={() => go({ screen: 'history', event: event.id })}>
          <Ago time={event.at} />
        </Anchor>
      </Group>
      {cells
        ?.filter(({ from, to }) => from !== to)
        .map(({ name, from, to }) => {
          const place = { db, table: table.name, column: table.columns.find((column) => column.name === name) }
          return (
            <div key={name}>
              <span className="muted">{name}:</span> <ColumnValue {...place} value={from} /> →{' '}
              <b>
                <ColumnValue {...place} value={to} />
              </b>
            </div>
          )
        }) ?? <Text>{changed ? 'Added this row' : base ? 'Deleted this row' : event.message}</Text>}
      {(event.state === 'parked' || event.state === 'resolved') && <StateBadge state={event.state} />}
    </li>
  )
}

function Changes({ table, row }: { table: Table; row: TableRow }) {
  const { db } = useDatabase()
  const [limit, setLimit] = useState(STEP)
  const query = { table: table.name, row: row.key.map((part) => part ?? ''), limit }
  const { data, error } = useQuery({
    queryKey: logKey(db, 'events', query),
    queryFn: () => backend.Events(db, query),
    placeholderData: keepPreviousData,
  })
  if (error) return <ErrorNote error={error} />
  if (!data) return <Waiting />
  return (
    <div className="scroll">
      <ul style={{ margin: 0, padding: 0, listStyle: 'none' }}>
        {data.events?.map((event) => (
          <Change key={event.id} table={table} row={row} event={event} />
        ))}
      </ul>
      {data.total > limit && (
        <Button variant="subtle" m="xs" onClick={() => setLimit(limit + STEP)}>
          Show earlier changes
        </Button>
      )}
    </div>
  )
}

/** Who changed the selected row, when and how. */
export function RowHistory({ table, row, onClose }: { table: Table; row: TableRow | undefined; onClose: () => void }) {
  return (
    <aside aria-label="Row history" className="inspector" style={{ width: 290 }}>
      <div className="toolbar">
        <Title order={2} size="h3" flex={1}>
          Row history
        </Title>
        <CloseButton aria-label="Close row history" onClick={onClose} />
      </div>
      {row && table.key.length > 0 ? (
        <Changes key={row.id} table={table} row={row} />
      ) : (
        <Text c="dimmed" p="md">
          {row ? 'This table has no key, so its rows cannot be followed. See History.' : 'Select a row.'}
        </Text>
      )}
    </aside>
  )
}
