import { Group, Menu, PasswordInput, Stack, Text, UnstyledButton } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Archive, ChevronDown, Download, Plug, ShieldCheck, Upload } from 'lucide-react'
import { backend } from '../api/backend'
import { backUp } from '../screens/start/actions'
import { exportData, importFile } from '../screens/transfer/actions'
import { CopyButton } from '../ui/buttons'
import { openDialog } from '../ui/dialogs'
import { ErrorNote, messageOf, wasCancelled } from '../ui/errors'
import { runJob, tell } from '../ui/jobs'
import { useDatabase } from '../ui/navigation'
import classes from './Shell.module.css'

function MySQLAddress({ db }: { db: string }) {
  const url = useQuery({ queryKey: ['device', 'mysql', db], queryFn: () => backend.MySQLURL(db) })
  return (
    <Stack>
      <Text>
        Any MySQL client on this computer can use the database while DoltSwarm is open. What it changes is shared like
        any other change.
      </Text>
      <ErrorNote error={url.error} />
      {url.data && (
        <Group align="flex-end" gap="xs">
          <PasswordInput
            readOnly
            flex={1}
            label="Address"
            description="It holds the password, so keep it to yourself."
            visibilityToggleButtonProps={{ 'aria-label': 'Show or hide', tabIndex: 0 }}
            value={url.data}
          />
          <CopyButton size="sm" text={url.data}>
            Copy
          </CopyButton>
        </Group>
      )}
    </Stack>
  )
}

function check(db: string) {
  runJob('Checking the database', 'The check found a problem', async (job) => {
    await backend.Check(job, db).catch((error: unknown) => {
      if (wasCancelled(error)) throw error
      throw new Error(`${messageOf(error)} Repair is in this database’s menu under All databases.`)
    })
    tell('The data and its history are intact.')
  })
}

/** The database's name, with what can be done to the whole of it. */
export function DatabaseMenu() {
  const open = useDatabase()
  const { db } = open
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <UnstyledButton className={classes.name} aria-label={`Database ${db}`}>
          <span className="clip">{db}</span>
          <ChevronDown className="muted" />
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item leftSection={<Upload />} onClick={() => importFile(open)}>
          Import a file…
        </Menu.Item>
        <Menu.Item leftSection={<Download />} onClick={() => exportData(db)}>
          Export…
        </Menu.Item>
        <Menu.Divider />
        <Menu.Item leftSection={<Archive />} onClick={() => backUp(db)}>
          Back up…
        </Menu.Item>
        <Menu.Item leftSection={<ShieldCheck />} onClick={() => check(db)}>
          Check for damage
        </Menu.Item>
        <Menu.Item
          leftSection={<Plug />}
          onClick={() => openDialog('Connect a MySQL client', () => <MySQLAddress db={db} />, { size: 'lg' })}
        >
          MySQL address…
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}
