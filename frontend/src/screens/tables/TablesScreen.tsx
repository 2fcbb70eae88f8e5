import { Button, EmptyState, Group, Stack, Text } from '@mantine/core'
import { Eye, History, Plus, Table2, Upload } from 'lucide-react'
import { Activity, useState } from 'react'
import { useSchema } from '../../api/queries'
import type { Table } from '../../api/types'
import { Failed } from '../../ui/errors'
import { Waiting } from '../../ui/jobs'
import { useDatabase } from '../../ui/navigation'
import { moment } from '../../ui/words'
import { importFile } from '../transfer/actions'
import { newTable } from './design'
import { TableView } from './TableView'

function TableList({ tables }: { tables: Table[] }) {
  const open = useDatabase()
  const { db, route, go } = open
  // Tables that have been opened keep their filters, selection and undo steps.
  const [seen, setSeen] = useState<string[]>([])
  const current = tables.find(({ name }) => name === (route.table ?? seen[0])) ?? tables[0]
  if (current && !seen.includes(current.name)) setSeen([...seen, current.name])
  const create = () => newTable(db, (table) => go({ table }))

  if (!current) {
    return (
      <EmptyState
        m="auto"
        icon={<Table2 />}
        title="No tables yet"
        description="A table is like one sheet of a workbook."
      >
        {open.member && !route.asOf && (
          <Group gap="xs" justify="center">
            <Button leftSection={<Plus />} onClick={create}>
              New table
            </Button>
            <Button variant="default" leftSection={<Upload />} onClick={() => importFile(open)}>
              Import a file
            </Button>
          </Group>
        )}
      </EmptyState>
    )
  }
  return (
    <div className="panes">
      <nav aria-label="Tables" className="sidebar" style={{ width: 180 }}>
        <Stack gap={2} p={8} className="scroll">
          {tables.map(({ name, view }) => (
            <button
              key={name}
              className="list-item"
              title={name}
              aria-current={name === current.name}
              onClick={() => go({ table: name })}
            >
              {view ? <Eye /> : <Table2 />}
              <span className="clip">{name}</span>
            </button>
          ))}
        </Stack>
        {open.member && !route.asOf && (
          <Stack gap={2} p={8} style={{ borderTop: '1px solid var(--line)' }}>
            <button className="list-item" onClick={create}>
              <Plus />
              New table
            </button>
            <button className="list-item" onClick={() => importFile(open)}>
              <Upload />
              Import a file
            </button>
          </Stack>
        )}
      </nav>
      {tables
        .filter(({ name }) => seen.includes(name))
        .map((table) => (
          <Activity key={table.name} mode={table === current ? 'visible' : 'hidden'}>
            <TableView table={table} />
          </Activity>
        ))}
    </div>
  )
}

export function TablesScreen() {
  const { db, route, go } = useDatabase()
  const { asOf } = route
  const schema = useSchema(db, asOf?.id)
  return (
    <div className="pane">
      {asOf && (
        <div className="banner" data-tone="warning">
          <History />
          <Text truncate>
            You are looking at the past, which cannot be edited: the data just after {asOf.authorName}’s change of{' '}
            {moment(asOf.at)}.
          </Text>
          <Button flex="none" ml="auto" onClick={() => go({ asOf: undefined })}>
            Back to now
          </Button>
        </div>
      )}
      {schema.data ? (
        <TableList key={asOf?.id} tables={schema.data} />
      ) : schema.error ? (
        <Failed title="The tables could not be listed" error={schema.error} onRetry={schema.refetch} />
      ) : (
        <Waiting />
      )}
    </div>
  )
}
