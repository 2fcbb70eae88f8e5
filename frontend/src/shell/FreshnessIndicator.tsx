import { Button, Divider, Group, Popover, Stack, Text, UnstyledButton } from '@mantine/core'
import { useDisclosure } from '@mantine/hooks'
import { Pause, Play, RefreshCw } from 'lucide-react'
import type { CSSProperties } from 'react'
import { backend } from '../api/backend'
import { useDevice } from '../api/queries'
import { setPaused } from '../device/actions'
import { outstanding, presence, staleness, STATES } from '../ui/freshness'
import { runJob } from '../ui/jobs'
import { useDatabase, useStatus } from '../ui/navigation'
import { useNow } from '../ui/Time'
import { count } from '../ui/words'
import classes from './Shell.module.css'

function Details({ close }: { close: () => void }) {
  const { db, go } = useDatabase()
  const status = useStatus()
  const paused = useDevice().data?.paused
  const now = useNow()
  const others = status.members?.filter((member) => !member.self) ?? []
  return (
    <Stack gap="xs">
      <div>
        <Text fw={650}>{status.summary}</Text>
        <Text c="dimmed">{STATES[status.state].advice}</Text>
      </div>
      {others.length > 0 && (
        <>
          {status.state !== 'synced' && <Text>{staleness(status.lastSync, now)}.</Text>}
          <Text>
            {status.unshared > 0
              ? `Nobody else has ${count(status.unshared, 'change')} of yours yet. Your work is saved on this device.`
              : 'Another device has all of your changes. It is safe to close the lid.'}
          </Text>
          <Divider />
          {others.slice(0, 8).map((member) => (
            <Group key={member.device} justify="space-between" wrap="nowrap" gap="xs">
              <Text fw={550} truncate>
                {member.name}
              </Text>
              <Text c="dimmed" size="xs" flex="none">
                {presence(member, now)} · {outstanding(member)}
              </Text>
            </Group>
          ))}
        </>
      )}
      <Divider />
      <Group gap="xs">
        <Button variant="default" leftSection={paused ? <Play /> : <Pause />} onClick={() => setPaused(!paused)}>
          {paused ? 'Resume syncing' : 'Pause syncing'}
        </Button>
        {!paused && others.length > 0 && (
          <Button
            variant="default"
            leftSection={<RefreshCw />}
            onClick={() => runJob('Syncing', 'Could not sync', (job) => backend.Sync(job, db))}
          >
            Sync now
          </Button>
        )}
        <Button
          variant="subtle"
          ml="auto"
          onClick={() => {
            close()
            go({ screen: 'members' })
          }}
        >
          {status.state === 'offline' ? 'What to check' : 'All members'}
        </Button>
      </Group>
    </Stack>
  )
}

/** Says in words how current the database is, and whether my changes have left this device. */
export function FreshnessIndicator() {
  const { state, summary, unshared } = useStatus()
  const [opened, { toggle, close }] = useDisclosure()
  const { color, Icon } = STATES[state]
  const colors = {
    '--pill': color === 'gray' ? 'var(--surface-hover)' : `var(--mantine-color-${color}-light)`,
    '--pill-text': `var(--mantine-color-${color}-light-color)`,
  } as CSSProperties
  return (
    <Popover opened={opened} onDismiss={close} position="bottom-end" width={440} trapFocus returnFocus>
      <Popover.Target>
        <UnstyledButton
          className={classes.pill}
          style={colors}
          data-testid="freshness"
          data-state={state}
          onClick={toggle}
        >
          <Icon />
          <span className="clip">{summary}</span>
          {unshared > 0 && state !== 'alone' && state !== 'synced' && (
            <span className={classes.unshared}>{count(unshared, 'change')} only here</span>
          )}
        </UnstyledButton>
      </Popover.Target>
      <Popover.Dropdown>
        <Details close={close} />
      </Popover.Dropdown>
    </Popover>
  )
}
