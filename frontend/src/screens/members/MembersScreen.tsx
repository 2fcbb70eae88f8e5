import {
  Avatar,
  Badge,
  Button,
  Container,
  Group,
  Menu,
  Paper,
  Stack,
  Table,
  Text,
  Title,
  VisuallyHidden,
} from '@mantine/core'
import { Check, Circle, CircleOff, Pencil, Shield, UserMinus, UserPlus } from 'lucide-react'
import { backend } from '../../api/backend'
import type { MemberStatus } from '../../api/types'
import { renameDevice } from '../../device/actions'
import { MoreMenu } from '../../ui/buttons'
import { confirm, prompt } from '../../ui/dialogs'
import { outstanding, presence } from '../../ui/freshness'
import { useDatabase, useStatus } from '../../ui/navigation'
import { useNow } from '../../ui/Time'
import { count } from '../../ui/words'
import { ConnectionHelp } from './ConnectionHelp'
import { invite } from './InviteDialog'
import { ROLES } from './roles'

function MemberMenu({ member, owner }: { member: MemberStatus; owner: boolean }) {
  const { db } = useDatabase()
  const { device, name } = member
  const role = member.role === 'owner' ? 'editor' : 'owner'
  const rename = () =>
    prompt(`Rename ${name}`, {
      label: 'Name',
      hint: 'Every member sees the new name.',
      initial: name,
      action: 'Rename',
      onSubmit: (to) => backend.RenameMember(db, device, to),
    })
  const changeRole = () =>
    confirm(
      `Make ${name} an ${role}?`,
      role === 'owner'
        ? 'An owner can add and remove members, you included.'
        : 'An editor can change the data, but cannot add or remove members.',
      { action: `Make ${role}`, onSubmit: () => backend.SetRole(db, device, role) },
    )
  const accept = () =>
    confirm(
      `Confirm ${name}?`,
      'Its folder was copied or restored. Confirm it if you know who uses it. It then stays a member if the other copy is removed.',
      { action: 'Confirm', onSubmit: () => backend.ConfirmMember(db, device) },
    )
  const remove = () =>
    confirm(
      `Remove ${name}?`,
      'That device stops syncing, and keeps the copy that it has. Changes that it has not sent yet will not be applied.',
      { action: 'Remove', danger: true, onSubmit: () => backend.RemoveMember(db, device) },
    )
  if (!owner && !member.self) return null
  return (
    <MoreMenu label={`Options for ${name}`}>
      <Menu.Item leftSection={<Pencil />} onClick={member.self ? () => renameDevice(name) : rename}>
        Rename…
      </Menu.Item>
      {owner && member.unconfirmed && (
        <Menu.Item leftSection={<Check />} onClick={accept}>
          Confirm…
        </Menu.Item>
      )}
      {owner && (
        <Menu.Item leftSection={<Shield />} onClick={changeRole}>
          Make {role}…
        </Menu.Item>
      )}
      {owner && !member.self && (
        <Menu.Item c="red" leftSection={<UserMinus />} onClick={remove}>
          Remove…
        </Menu.Item>
      )}
    </MoreMenu>
  )
}

export function MembersScreen() {
  const { db } = useDatabase()
  const status = useStatus()
  const now = useNow()
  const members = status.members ?? []
  const owner = members.some((member) => member.self && member.role === 'owner')
  const own = status.unshared > 0 ? `${count(status.unshared, 'change')} only here` : 'Every change made here is shared'
  return (
    <div className="scroll">
      <Container size={900} py="xl">
        <Stack gap="lg">
          <Group justify="space-between" wrap="nowrap">
            <div>
              <Title size="h2">Members</Title>
              <Text c="dimmed">Each of these devices holds a full copy of {db}.</Text>
            </div>
            {owner && (
              <Button variant="default" leftSection={<UserPlus />} onClick={() => invite(db)}>
                Invite someone
              </Button>
            )}
          </Group>
          <Paper withBorder radius={10}>
            <Table aria-label="Members" verticalSpacing="sm" horizontalSpacing="md">
              <Table.Thead>
                <Table.Tr>
                  <Table.Th>Device</Table.Th>
                  <Table.Th>Role</Table.Th>
                  <Table.Th>Status</Table.Th>
                  <Table.Th>Changes</Table.Th>
                  <Table.Th w={60}>
                    <VisuallyHidden>Options</VisuallyHidden>
                  </Table.Th>
                </Table.Tr>
              </Table.Thead>
              <Table.Tbody>
                {members.map((member) => (
                  <Table.Tr key={member.device}>
                    <Table.Td maw={280}>
                      <Group gap="sm" wrap="nowrap">
                        <Avatar aria-hidden name={member.name} color="blue" size={34} />
                        <Stack gap={0} miw={0}>
                          <Text fw={600} truncate>
                            {member.name}
                          </Text>
                          <Text size="xs" c="dimmed" ff="monospace">
                            {member.device.slice(0, 12)}
                          </Text>
                        </Stack>
                      </Group>
                    </Table.Td>
                    <Table.Td title={ROLES[member.role].description}>
                      {ROLES[member.role].label} {member.unconfirmed && <Badge color="yellow">Unconfirmed copy</Badge>}
                    </Table.Td>
                    <Table.Td>
                      <Group gap={6} wrap="nowrap" c={member.online && !member.self ? 'green' : 'dimmed'}>
                        {!member.self &&
                          (member.online ? <Circle fill="currentColor" viewBox="-6 -6 36 36" /> : <CircleOff />)}
                        {presence(member, now)}
                      </Group>
                    </Table.Td>
                    <Table.Td>
                      {members.length === 1 ? 'The only copy' : member.self ? own : outstanding(member)}
                    </Table.Td>
                    <Table.Td>
                      <MemberMenu member={member} owner={owner} />
                    </Table.Td>
                  </Table.Tr>
                ))}
              </Table.Tbody>
            </Table>
          </Paper>
          <ConnectionHelp key={String(status.state === 'offline')} urgent={status.state === 'offline'} />
        </Stack>
      </Container>
    </div>
  )
}
