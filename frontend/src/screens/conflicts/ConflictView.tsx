import { Alert, Anchor, Button, Group, Kbd, List, Radio, SimpleGrid, Stack, Text, Textarea, Title } from '@mantine/core'
import { useDebouncedValue, useHotkeys } from '@mantine/hooks'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { CircleCheck } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { backend } from '../../api/backend'
import { logKey, refresh } from '../../api/queries'
import type { Conflict, EventInfo, Resolution } from '../../api/types'
import { MOD } from '../../ui/buttons'
import { confirm } from '../../ui/dialogs'
import { Diff, Statements } from '../../ui/Diff'
import { ErrorNote } from '../../ui/errors'
import { JobProgress, useJob, Waiting } from '../../ui/jobs'
import { useDatabase } from '../../ui/navigation'
import { count, moment, sentence } from '../../ui/words'
import { ADVICE } from './advice'
import { hasRows, pickId, toChoices, type Pick, type Picks } from './choices'
import { Comparison } from './Comparison'
import classes from './Conflicts.module.css'
import { outsideDialogs } from './keys'
import { OtherRow } from './OtherRow'

type How = Resolution['how']

const WAYS: { how: How; key: string; label: string; hint: string }[] = [
  { how: 'keep', key: 'K', label: 'Keep current', hint: 'Discard the parked change' },
  { how: 'take', key: 'T', label: 'Take parked', hint: 'Apply it over the current' },
  { how: 'cells', key: 'C', label: 'Cell by cell', hint: 'Mix, or type a value' },
  { how: 'rerun', key: 'R', label: 'Run again', hint: 'Redo it on today’s data' },
  { how: 'sql', key: 'S', label: 'Write SQL', hint: 'Settle it your own way' },
]

const FOLLOWERS_LISTED = 10

function Followers({ followers }: { followers: EventInfo[] }) {
  const { go } = useDatabase()
  return (
    <Alert color="blue" p="sm" flex="none" role="note">
      <b>Parked behind it: {count(followers.length, 'later change')} made on top of it.</b> Keeping the current data
      discards these too. Taking the parked change applies those that fit.
      <List mt={4}>
        {followers.slice(0, FOLLOWERS_LISTED).map(({ id, authorName, message }) => (
          <List.Item key={id}>
            <Anchor
              component="button"
              inherit
              c="inherit"
              underline="always"
              ta="start"
              onClick={() => go({ screen: 'history', event: id })}
            >
              {authorName}: {message}
            </Anchor>
          </List.Item>
        ))}
      </List>
    </Alert>
  )
}

function Story({ conflict, children }: { conflict: Conflict; children: ReactNode }) {
  const { summary, clash, followers, statements, settledBy } = conflict
  return (
    <>
      <div>
        <Title order={2} size="h2" style={{ overflowWrap: 'anywhere' }}>
          {sentence(summary)}
        </Title>
        {!settledBy && <Text c="dimmed">{ADVICE[clash.kind]}</Text>}
      </div>
      {children}
      {!settledBy && clash.otherTable && clash.otherKey && (
        <OtherRow table={clash.otherTable} rowKey={clash.otherKey} />
      )}
      {followers && followers.length > 0 && <Followers followers={followers} />}
      <Statements statements={statements} />
    </>
  )
}

function Preview({ resolution }: { resolution: Resolution }) {
  const { db } = useDatabase()
  const [settled] = useDebouncedValue(JSON.stringify(resolution), 250, { leading: true })
  const { data, error, isPending } = useQuery({
    queryKey: logKey(db, 'preview', settled),
    queryFn: () => backend.PreviewResolution(db, JSON.parse(settled) as Resolution),
    placeholderData: keepPreviousData,
  })
  if (error) return <ErrorNote error={error} />
  return isPending ? <Waiting /> : <Diff tables={data} nothing="The data stays as it is now." />
}

/** The resolution that the person has put together, or what is wrong with a value that they typed. */
function compose(
  { id, seen }: Conflict,
  how: How,
  picks: Picks,
  sql: string,
): { resolution?: Resolution; mistake?: unknown } {
  try {
    const cells = how === 'cells' ? toChoices(picks) : undefined
    return { resolution: { id, how, seen, cells, sql: how === 'sql' ? sql : undefined } }
  } catch (mistake) {
    return { mistake }
  }
}

/** An open conflict, with the ways to settle it and what each would do. */
export function OpenConflict({ conflict }: { conflict: Conflict }) {
  const { db } = useDatabase()
  const [how, setHow] = useState<How>()
  const [picks, setPicks] = useState<Picks>(new Map())
  const [sql, setSql] = useState(conflict.statements?.join(';\n') ?? '')
  const { job, error, run, cancel, clearError } = useJob()
  const possible = (way: How) =>
    way === 'cells' ? hasRows(conflict.diff) : way !== 'rerun' || Boolean(conflict.statements?.length)
  const { resolution, mistake } = how ? compose(conflict, how, picks, sql) : {}

  function choose(way: How) {
    if (possible(way)) setHow(way)
    clearError()
  }
  function settle() {
    if (resolution) run((started) => backend.Resolve(started, db, resolution).finally(() => refresh(logKey(db))))
  }
  useHotkeys(WAYS.map(({ how, key }) => [key, outsideDialogs(() => choose(how))]))
  useHotkeys([['mod+Enter', outsideDialogs(settle)]], [])

  const picking =
    how === 'cells' ? { picks, onPick: (pick: Pick) => setPicks(new Map(picks).set(pickId(pick), pick)) } : undefined
  return (
    <>
      <Stack className="scroll" p="lg" gap="sm" tabIndex={0}>
        <Story conflict={conflict}>
          {conflict.diff?.map((diff) => (
            <Comparison key={diff.table} {...{ conflict, diff, picking }} />
          ))}
        </Story>
        {how === 'sql' && (
          <Textarea
            label="SQL to run in place of the parked change"
            rows={4}
            spellCheck={false}
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
            value={sql}
            onChange={(event) => setSql(event.target.value)}
          />
        )}
        {resolution && (
          <section aria-label="Result" className={classes.result}>
            <Title order={3} mb={6}>
              Result
            </Title>
            <Preview resolution={resolution} />
          </section>
        )}
      </Stack>
      <Stack className={classes.decision} gap="xs">
        <ErrorNote error={mistake ?? error} />
        <Radio.Group aria-label="How to settle it" value={how ?? null} onChange={choose}>
          <SimpleGrid cols={WAYS.length} spacing="xs">
            {WAYS.map((way) => (
              <Radio.Card
                key={way.how}
                value={way.how}
                disabled={!possible(way.how)}
                aria-keyshortcuts={way.key}
                className={classes.way}
              >
                <Group justify="space-between" gap={4} wrap="nowrap">
                  <Text fw={600}>{way.label}</Text>
                  <Kbd aria-hidden size="xs">
                    {way.key}
                  </Kbd>
                </Group>
                <Text size="xs" c="dimmed">
                  {way.hint}
                </Text>
              </Radio.Card>
            ))}
          </SimpleGrid>
        </Radio.Group>
        <Group justify="space-between" wrap="nowrap" h={34}>
          {job ? (
            <>
              <JobProgress job={job} label="Settling" />
              <Button variant="default" onClick={cancel}>
                Cancel
              </Button>
            </>
          ) : (
            <Text c="dimmed">It is settled for every member. A discarded change can be brought back.</Text>
          )}
          <Button
            flex="none"
            disabled={!resolution}
            loading={Boolean(job)}
            rightSection={
              <Text size="xs" aria-hidden>
                {MOD}Enter
              </Text>
            }
            onClick={settle}
          >
            Settle
          </Button>
        </Group>
      </Stack>
    </>
  )
}

/** A conflict that has been settled. */
export function SettledConflict({ conflict }: { conflict: Conflict }) {
  const { db, go } = useDatabase()
  const { id, settledBy, taken } = conflict
  const restore = () =>
    confirm('Bring this change back?', 'The parked values are applied over the current ones, as a new change.', {
      action: 'Bring it back',
      doing: 'Applying the change',
      onSubmit: (job) => backend.RestoreChange(job, db, id),
    })
  return (
    <Stack className="scroll" p="lg" gap="sm">
      <Story conflict={conflict}>
        {settledBy && (
          <Alert color="green" icon={<CircleCheck />} role="status" flex="none">
            {settledBy.authorName}{' '}
            {taken ? 'took the parked change' : 'settled this without taking the parked change as it was'},{' '}
            {moment(settledBy.at)}.
            <Group gap="xs" mt="xs">
              {!taken && (
                <Button variant="default" onClick={restore}>
                  Bring the change back…
                </Button>
              )}
              <Button variant="default" onClick={() => go({ screen: 'history', event: settledBy.id })}>
                See it in History
              </Button>
            </Group>
          </Alert>
        )}
        {conflict.diff?.map((diff) => (
          <Comparison key={diff.table} {...{ conflict, diff }} picking={undefined} />
        ))}
      </Story>
    </Stack>
  )
}
