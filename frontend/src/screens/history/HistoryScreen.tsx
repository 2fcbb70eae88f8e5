import { Button, EmptyState, Group, NativeSelect, TextInput, Title } from '@mantine/core'
import { SearchX } from 'lucide-react'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { logKey, useSchema } from '../../api/queries'
import type { EventInfo, EventQuery } from '../../api/types'
import { usePagedRows } from '../../grid/usePagedRows'
import { Failed } from '../../ui/errors'
import { Waiting } from '../../ui/jobs'
import { useDatabase, useStatus } from '../../ui/navigation'
import { count } from '../../ui/words'
import { EventGraph } from './EventGraph'
import { EventPanel } from './EventPanel'
import { EVENT_STATES, ShapeIcon } from './events'

const NO_FILTER = { author: '', table: '', period: '', from: '', to: '', since: '' }

const PERIODS = [
  { value: '', label: 'Any time' },
  { value: '1', label: 'Last hour' },
  { value: '24', label: 'Last 24 hours' },
  { value: '168', label: 'Last 7 days' },
  { value: 'dates', label: 'Between dates…' },
]

/** A moment of a day in the reader's time zone, once the day has been typed in full. */
function during(day: string, time: string) {
  return /^\d{4}-/.test(day) ? new Date(`${day}T${time}`).toISOString() : undefined
}

function Legend() {
  const states = Object.keys(EVENT_STATES) as EventInfo['state'][]
  const entries = [
    ...states.map((state) => ({ state, ...EVENT_STATES[state] })),
    { state: 'join' as const, label: 'Join', meaning: 'Work done apart was merged' },
  ]
  return entries.map(({ state, label, meaning }) => (
    <Group key={state} gap={4} wrap="nowrap" title={meaning}>
      <ShapeIcon state={state} />
      {label}
    </Group>
  ))
}

export function HistoryScreen() {
  const { db, route, go } = useDatabase()
  const members = useStatus().members ?? []
  const tables = useSchema(db).data ?? []
  const [filter, setFilter] = useState(NO_FILTER)
  const byDates = filter.period === 'dates'
  const query: EventQuery = {
    author: filter.author || undefined,
    table: filter.table || undefined,
    since: byDates ? during(filter.from, '00:00:00') : filter.since || undefined,
    until: byDates ? during(filter.to, '23:59:59.999') : undefined,
  }
  const filtered = Object.values(query).some(Boolean)
  const events = usePagedRows<EventInfo>(logKey(db, 'events', query), async (offset, limit) => {
    const page = await backend.Events(db, { ...query, offset, limit })
    return { total: page.total, rows: page.events ?? [] }
  })
  const selected = route.event ?? events.at(0)?.id

  const field = (name: keyof typeof filter, label: string) => ({
    size: 'xs',
    'aria-label': label,
    value: filter[name],
    onChange: (event: { target: { value: string } }) => setFilter({ ...filter, [name]: event.target.value }),
  })
  function setPeriod(period: string) {
    const hours = Number(period)
    setFilter({ ...filter, period, since: hours ? new Date(Date.now() - hours * 3_600_000).toISOString() : '' })
  }

  return (
    <div className="panes">
      <div className="pane">
        <div className="toolbar">
          <Title size="h3" mr={4}>
            History
          </Title>
          <NativeSelect
            {...field('author', 'Member')}
            maw={170}
            data={[
              { value: '', label: 'Everyone' },
              ...members.map(({ device, name }) => ({ value: device, label: name })),
            ]}
          />
          <NativeSelect
            {...field('table', 'Table')}
            maw={170}
            data={[{ value: '', label: 'All tables' }, ...tables.filter(({ view }) => !view).map(({ name }) => name)]}
          />
          <NativeSelect
            {...field('period', 'Time')}
            data={PERIODS}
            onChange={(event) => setPeriod(event.target.value)}
          />
          {byDates && <TextInput type="date" {...field('from', 'From')} />}
          {byDates && <TextInput type="date" {...field('to', 'To')} />}
        </div>
        {events.error ? (
          <Failed title="The history could not be read" error={events.error} onRetry={events.retry} />
        ) : events.total === undefined ? (
          <Waiting />
        ) : events.total === 0 ? (
          <EmptyState m="auto" icon={<SearchX />} title="No changes match">
            <Button variant="default" onClick={() => setFilter(NO_FILTER)}>
              Show all changes
            </Button>
          </EmptyState>
        ) : (
          <EventGraph
            key={JSON.stringify(query)}
            {...{ events, members, filtered, selected }}
            onSelect={(event) => go({ event })}
          />
        )}
        <div className="statusbar" style={{ marginTop: 'auto' }}>
          <span role="status">{events.total !== undefined && count(events.total, 'change')}</span>
          <span className="spacer" />
          <Legend />
        </div>
      </div>
      <aside aria-label="Selected change" className="inspector" style={{ width: 'min(440px, 38vw)' }}>
        {selected && <EventPanel id={selected} />}
      </aside>
    </div>
  )
}
