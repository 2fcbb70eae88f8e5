import { Button, Checkbox, EmptyState, SegmentedControl, Stack, Text, Title, VisuallyHidden } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { CircleCheck, Inbox } from 'lucide-react'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { logKey } from '../../api/queries'
import type { Conflict, EventID, TableDiff } from '../../api/types'
import { useDiffValues } from '../../ui/Diff'
import { Failed } from '../../ui/errors'
import { Waiting } from '../../ui/jobs'
import { useDatabase } from '../../ui/navigation'
import { scrollIntoView } from '../../ui/scrollIntoView'
import { Ago } from '../../ui/Time'
import { BulkBar } from './BulkBar'
import classes from './Conflicts.module.css'
import { OpenConflict, SettledConflict } from './ConflictView'
import { outsideDialogs } from './keys'

const STEP = 100

const holds = (id: EventID | undefined) => (conflict: Conflict) =>
  conflict.id === id || conflict.followers?.some((follower) => follower.id === id)

function Detail({ id }: { id: EventID }) {
  const { db } = useDatabase()
  const { data, error, refetch } = useQuery({
    queryKey: logKey(db, 'conflict', id),
    queryFn: () => backend.Conflict(db, id),
  })
  if (error) return <Failed title="This conflict could not be read" error={error} onRetry={refetch} />
  if (!data) return <Waiting />
  return data.settledBy ? <SettledConflict conflict={data} /> : <OpenConflict conflict={data} />
}

/** What the conflict's first row is called, which says more than its key. */
function RowName({ diff }: { diff: TableDiff }) {
  const { nameOf } = useDiffValues(diff)
  return (
    <Text component="span" display="block" fw={600} truncate>
      {diff.rows?.[0] && nameOf(diff.rows[0])}
    </Text>
  )
}

function Nothing({ settled }: { settled: boolean }) {
  return settled ? (
    <EmptyState m="auto" icon={<Inbox />} title="Nothing settled yet" description="Settled conflicts are kept here." />
  ) : (
    <EmptyState
      m="auto"
      maw={440}
      icon={<CircleCheck />}
      variant="light"
      color="green"
      title="No conflicts"
      description="Changes merge by themselves. If two people change the same thing while apart, one change is parked here for review, and nothing is lost."
    />
  )
}

export function ConflictsScreen() {
  const { db, route, go } = useDatabase()
  const [tab, setTab] = useState('open')
  const [shown, setShown] = useState(STEP)
  const [ticked, setTicked] = useState<ReadonlySet<EventID>>(new Set())
  const [place, setPlace] = useState<{ id?: EventID; index: number; asked?: EventID }>({ index: 0 })
  const open = useQuery({ queryKey: logKey(db, 'conflicts'), queryFn: () => backend.Conflicts(db) })
  const settled = useQuery({
    queryKey: logKey(db, 'settled'),
    queryFn: () => backend.SettledConflicts(db),
    enabled: tab === 'settled',
  })

  // Another screen has asked for a conflict, which may be open or settled.
  if (route.conflict !== place.asked && open.data && !open.isStale) {
    setPlace({ ...place, id: route.conflict ?? place.id, asked: route.conflict })
    if (route.conflict) setTab(open.data.some(holds(route.conflict)) ? 'open' : 'settled')
  }

  const list = tab === 'open' ? open : settled
  const conflicts = list.data ?? []
  // Once the selected conflict is settled, the one that takes its place is next.
  const found = conflicts.findIndex(holds(place.id))
  const index = found >= 0 ? found : Math.min(place.index, conflicts.length - 1)
  const current = conflicts[index]
  if (current && found < 0 && !list.isStale && route.conflict === place.asked)
    setPlace({ ...place, id: current.id, index })

  function select(to: number) {
    if (!conflicts[to]) return
    setPlace({ id: conflicts[to].id, index: to })
    go({ conflict: undefined })
  }
  useHotkeys([
    ['N', outsideDialogs(() => select(index + 1))],
    ['P', outsideDialogs(() => select(index - 1))],
  ])

  return (
    <div className="panes">
      <nav aria-label="Conflicts" className="sidebar" style={{ width: 'min(310px, 28vw)' }}>
        <VisuallyHidden>
          <Title>Conflicts</Title>
        </VisuallyHidden>
        <SegmentedControl
          m={8}
          flex="none"
          aria-label="Which conflicts"
          value={tab}
          onChange={(to) => {
            setTab(to)
            setPlace({ index: 0, asked: place.asked })
          }}
          data={[
            { value: 'open', label: open.data?.length ? `Open (${open.data.length})` : 'Open' },
            { value: 'settled', label: 'Settled' },
          ]}
        />
        {tab === 'open' && conflicts.length > 1 && <BulkBar conflicts={conflicts} ticked={ticked} onTick={setTicked} />}
        <Stack gap={2} p={8} className="scroll">
          {conflicts.slice(0, Math.max(shown, index + 1)).map(({ id, summary, event, diff }, position) => (
            <div key={id} ref={position === index ? scrollIntoView : undefined} className={classes.item}>
              {tab === 'open' && conflicts.length > 1 && (
                <Checkbox
                  size="xs"
                  mt={9}
                  mx={4}
                  aria-label={`Select: ${summary}`}
                  checked={ticked.has(id)}
                  onChange={(change) =>
                    setTicked(
                      new Set(change.target.checked ? [...ticked, id] : [...ticked].filter((each) => each !== id)),
                    )
                  }
                />
              )}
              <button
                className="list-item"
                style={{ display: 'block', minWidth: 0 }}
                aria-current={position === index}
                onClick={() => select(position)}
              >
                {diff?.[0] && <RowName diff={diff[0]} />}
                <Text component="span" lineClamp={3} style={{ overflowWrap: 'anywhere' }}>
                  {summary}
                </Text>
                <Text component="span" size="xs" c={position === index ? undefined : 'dimmed'}>
                  {event.authorName} · <Ago time={event.at} />
                </Text>
              </button>
            </div>
          ))}
          {conflicts.length > shown && (
            <Button variant="subtle" flex="none" onClick={() => setShown(shown + STEP)}>
              Show more
            </Button>
          )}
        </Stack>
        {conflicts.length > 1 && <div className="statusbar">Press N for the next, P for the previous</div>}
      </nav>
      <div className="pane">
        {list.error ? (
          <Failed title="The conflicts could not be listed" error={list.error} onRetry={list.refetch} />
        ) : list.isPending ? (
          <Waiting />
        ) : current ? (
          <Detail key={current.id} id={current.id} />
        ) : (
          <Nothing settled={tab === 'settled'} />
        )}
      </div>
    </div>
  )
}
