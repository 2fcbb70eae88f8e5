import { Button, Group, List, Stack, Text, Textarea, TextInput } from '@mantine/core'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { useDatabases, useDevice } from '../../api/queries'
import type { InviteInfo } from '../../api/types'
import { DEVICE_NAME_HINT } from '../../device/actions'
import { CopyButton } from '../../ui/buttons'
import { openDialog } from '../../ui/dialogs'
import { ErrorNote } from '../../ui/errors'
import { useJob } from '../../ui/jobs'
import { and, moment } from '../../ui/words'
import { DEFAULT_ROLE, RoleField } from './roles'

function InviteCode({ db, invite, close }: { db: string; invite: InviteInfo; close: () => void }) {
  const members = useDatabases().data?.find(({ name }) => name === db)?.status?.members ?? []
  const [before] = useState(members.map(({ device }) => device))
  const joined = members.filter(({ device }) => !before.includes(device)).map(({ name }) => name)
  return (
    <Stack>
      <Textarea
        readOnly
        label="Invite code"
        description={`It lets one device in, until ${moment(invite.expires)}.`}
        rows={6}
        styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', wordBreak: 'break-all' } }}
        value={invite.code}
        onFocus={(event) => event.target.select()}
      />
      <List type="ordered" spacing={4}>
        <List.Item>Send the code to your colleague, and to nobody else.</List.Item>
        <List.Item>They open DoltSwarm on the same network, choose Join and paste it.</List.Item>
        <List.Item>Keep DoltSwarm open here until they have their copy.</List.Item>
      </List>
      <Group justify="flex-end" gap="xs">
        <Text role="status" c="green" fw={600} flex={1}>
          {joined.length > 0 && `${and(joined)} joined.`}
        </Text>
        <Button variant="default" onClick={close}>
          Done
        </Button>
        <CopyButton text={invite.code} autoFocus>
          Copy code
        </CopyButton>
      </Group>
    </Stack>
  )
}

function InviteDialog({ db, close }: { db: string; close: () => void }) {
  const device = useDevice().data
  const [role, setRole] = useState(DEFAULT_ROLE)
  const [name, setName] = useState<string>()
  const [made, setMade] = useState<InviteInfo>()
  const { job, error, run } = useJob()
  if (made) return <InviteCode db={db} invite={made} close={close} />

  async function make() {
    if (name !== undefined) await backend.RenameDevice(name.trim())
    setMade(await backend.Invite(db, role))
  }
  return (
    <Stack>
      <Text>Whoever joins gets a full copy of the data and its history.</Text>
      <RoleField role={role} onChange={setRole} />
      {device && (!device.named || name !== undefined) && (
        <TextInput
          label="This device’s name"
          description={DEVICE_NAME_HINT}
          value={name ?? device.name}
          onChange={(event) => setName(event.target.value)}
        />
      )}
      {device?.paused && <Text c="yellow">Syncing is paused. Resume it before they use the invite.</Text>}
      <ErrorNote error={error} />
      <Group justify="flex-end">
        <Button data-autofocus loading={Boolean(job)} onClick={() => run(make)}>
          Make an invite
        </Button>
      </Group>
    </Stack>
  )
}

export function invite(db: string) {
  openDialog(`Invite someone to ${db}`, (close) => <InviteDialog db={db} close={close} />, { size: 520 })
}
