import { Button, Group, Stack, Text, Title } from '@mantine/core'
import { History, Inbox, Undo2 } from 'lucide-react'
import { backend } from '../../api/backend'
import type { EventID } from '../../api/types'
import { confirm } from '../../ui/dialogs'
import { Diff, Statements } from '../../ui/Diff'
import { Failed } from '../../ui/errors'
import { Waiting } from '../../ui/jobs'
import { useDatabase } from '../../ui/navigation'
import { moment } from '../../ui/words'
import { EVENT_STATES, StateBadge, useEventDetail } from './events'

/** One change in full, with what can be done about it. */
export function EventPanel({ id }: { id: EventID }) {
  const { db, go } = useDatabase()
  const { data: event, error, refetch } = useEventDetail(db, id)
  if (error) return <Failed title="This change could not be read" error={error} onRetry={refetch} />
  if (!event) return <Waiting />
  const applied = event.state === 'finalized' || event.state === 'tentative'
  const revert = () =>
    confirm(
      'Revert this change?',
      'A new change puts back what this one changed, for every member. Both stay in the history.',
      {
        action: 'Revert',
        doing: 'Reverting',
        onSubmit: (job) => backend.Revert(job, db, id),
      },
    )
  return (
    <Stack className="scroll" p="md" gap="sm">
      <div>
        <Title order={2} size="h3" style={{ overflowWrap: 'anywhere' }}>
          {event.message}
        </Title>
        <Text c="dimmed">
          {event.authorName} · {moment(event.at)}
        </Text>
      </div>
      <Group gap="xs" wrap="nowrap">
        <StateBadge state={event.state} />
        <Text size="xs" c="dimmed">
          {EVENT_STATES[event.state].meaning}
        </Text>
      </Group>
      <Group gap="xs">
        {applied ? (
          <Button variant="default" leftSection={<Undo2 />} disabled={!event.diff?.length} onClick={revert}>
            Revert…
          </Button>
        ) : (
          <Button variant="default" leftSection={<Inbox />} onClick={() => go({ screen: 'conflicts', conflict: id })}>
            See the conflict
          </Button>
        )}
        <Button
          variant="default"
          leftSection={<History />}
          onClick={() => go({ screen: 'tables', asOf: event, table: event.tables?.[0] })}
        >
          View the data as of then
        </Button>
      </Group>
      <Diff key={id} tables={event.diff} nothing="No rows changed." />
      <Statements statements={event.statements} />
      <Text size="xs" c="dimmed" ff="monospace">
        {id.slice(0, 12)}
      </Text>
    </Stack>
  )
}
