import {
  Anchor,
  Badge,
  Button,
  Container,
  Group,
  Menu,
  Stack,
  Text,
  ThemeIcon,
  Title,
  UnstyledButton,
} from '@mantine/core'
import {
  Archive,
  CirclePause,
  FileSpreadsheet,
  LogIn,
  LogOut,
  Package,
  Pencil,
  Plus,
  Trash2,
  Wrench,
} from 'lucide-react'
import { useDevice } from '../../api/queries'
import type { DatabaseInfo } from '../../api/types'
import { renameDevice, setPaused } from '../../device/actions'
import { DeviceMenu } from '../../device/DeviceMenu'
import { MoreMenu } from '../../ui/buttons'
import { STATES } from '../../ui/freshness'
import { count, sentence } from '../../ui/words'
import * as actions from './actions'
import classes from './Start.module.css'

const WAYS = [
  { title: 'Open a file', text: 'Start from Excel, CSV, SQLite or SQL.', Icon: FileSpreadsheet, act: actions.openFile },
  { title: 'New database', text: 'Start empty and add your own tables.', Icon: Plus, act: actions.newDatabase },
  { title: 'Join', text: 'Get a copy of a colleague’s database.', Icon: LogIn, act: actions.joinDatabase },
  { title: 'Try a sample', text: 'Look around a small stockroom.', Icon: Package, act: actions.trySample },
]

function DatabaseRow({ name, status, error }: DatabaseInfo) {
  const { color, Icon } = STATES[status?.state ?? 'faulty']
  const shared = (status?.members?.length ?? 0) > 1
  return (
    <li>
      <UnstyledButton className={classes.database} disabled={!status} onClick={() => void actions.openDatabase(name)}>
        <ThemeIcon variant="light" color={color} size={36} radius="xl">
          <Icon />
        </ThemeIcon>
        <Stack gap={0} flex={1} miw={0}>
          <Text size="md" fw={600} truncate>
            {name}
          </Text>
          <Text c="dimmed">{status?.summary ?? sentence(error)}</Text>
        </Stack>
        {status && shared && status.unshared > 0 && (
          <Badge color="yellow">{count(status.unshared, 'change')} only here</Badge>
        )}
        {status && status.conflicts > 0 && <Badge color="red">{count(status.conflicts, 'conflict')}</Badge>}
        {status && shared && <Text c="dimmed">{count(status.members?.length ?? 0, 'member')}</Text>}
      </UnstyledButton>
      <MoreMenu label={`Options for ${name}`}>
        <Menu.Item leftSection={<Pencil />} disabled={!status} onClick={() => actions.renameDatabase(name)}>
          Rename…
        </Menu.Item>
        <Menu.Item leftSection={<Archive />} disabled={!status} onClick={() => actions.backUp(name)}>
          Back up…
        </Menu.Item>
        {(shared || !status) && (
          <Menu.Item leftSection={<Wrench />} onClick={() => actions.repairDatabase(name)}>
            Repair…
          </Menu.Item>
        )}
        <Menu.Divider />
        {shared && (
          <Menu.Item c="red" leftSection={<LogOut />} onClick={() => void actions.removeDatabase(name, 'Leave')}>
            Leave…
          </Menu.Item>
        )}
        <Menu.Item c="red" leftSection={<Trash2 />} onClick={() => void actions.removeDatabase(name, 'Delete')}>
          Delete from this device…
        </Menu.Item>
      </MoreMenu>
    </li>
  )
}

export function StartScreen({ databases }: { databases: DatabaseInfo[] }) {
  const device = useDevice().data
  return (
    <main className={`scroll ${classes.page}`}>
      {device?.paused && (
        <div className="banner" data-tone="warning">
          <CirclePause />
          Syncing is paused. Nothing is sent or received, and you cannot join a database.
          <Button variant="default" onClick={() => setPaused(false)}>
            Resume syncing
          </Button>
        </div>
      )}
      <Container size={900} py={64}>
        <Stack gap={28}>
          <Group justify="space-between" align="flex-start" wrap="nowrap">
            <div>
              <Title>DoltSwarm</Title>
              <Text size="md" c="dimmed">
                Share a database with the people on your network. No server, no account, and it works offline.
              </Text>
            </div>
            <DeviceMenu />
          </Group>
          <div className={classes.ways}>
            {WAYS.map(({ title, text, Icon, act }) => (
              <UnstyledButton key={title} className={classes.way} onClick={act}>
                <ThemeIcon variant="light" size={36} mb={8}>
                  <Icon />
                </ThemeIcon>
                <Text size="md" fw={600}>
                  {title}
                </Text>
                <Text c="dimmed">{text}</Text>
              </UnstyledButton>
            ))}
          </div>
          {databases.length > 0 && (
            <Stack gap="xs">
              <Title order={2} size="h3">
                On this device
              </Title>
              <ul className={classes.databases} aria-label="Databases">
                {databases.map((info) => (
                  <DatabaseRow key={info.name} {...info} />
                ))}
              </ul>
            </Stack>
          )}
          <Group justify="space-between">
            <Text c="dimmed">
              Others see this device as <b>{device?.name}</b>.{' '}
              <Anchor component="button" inherit onClick={() => renameDevice(device?.name ?? '')}>
                Rename it
              </Anchor>
            </Text>
            <Anchor component="button" size="sm" onClick={actions.restoreBackup}>
              Restore a backup…
            </Anchor>
          </Group>
        </Stack>
      </Container>
    </main>
  )
}
