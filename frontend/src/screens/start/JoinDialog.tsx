import { Button, Group, Paper, SegmentedControl, Stack, Text, Textarea, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { useDevice, useNearby } from '../../api/queries'
import type { JobID } from '../../api/types'
import { DEVICE_NAME_HINT } from '../../device/actions'
import { DialogForm } from '../../ui/dialogs'
import { messageOf, report } from '../../ui/errors'
import { PairingCode } from '../members/NearbyRequests'

function InviteField({ code, onChange }: { code: string; onChange: (code: string) => void }) {
  const [settled] = useDebouncedValue(code.trim(), 250)
  const invite = useQuery({
    queryKey: ['invite', settled],
    queryFn: () => backend.ReadInvite(settled),
    enabled: !!settled,
  })
  return (
    <Textarea
      data-autofocus
      label="Invite code"
      description={
        invite.data ? `An invite to ${invite.data.database}.` : 'Ask a member to press Invite and send you the code.'
      }
      rows={6}
      spellCheck={false}
      styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)', wordBreak: 'break-all' } }}
      value={code}
      error={invite.error && messageOf(invite.error)}
      onChange={(event) => onChange(event.target.value)}
    />
  )
}

function NearbyCodes() {
  const asking = useNearby().data?.asking ?? []
  return (
    <Stack gap="xs">
      <Text c="dimmed">
        An owner on the same network, with DoltSwarm open, sees your request and a code. Go ahead only if both screens
        show the same code.
      </Text>
      {asking.map(({ device, code, approved }) => (
        <Paper key={device} withBorder p="sm">
          <Group justify="space-between">
            <PairingCode code={code} />
            {approved ? (
              <Button onClick={() => void backend.ConfirmNearby(device).catch(report('Could not join'))}>
                The codes match: join
              </Button>
            ) : (
              <Text c="dimmed">Waiting for approval</Text>
            )}
          </Group>
        </Paper>
      ))}
    </Stack>
  )
}

export function JoinDialog({ close, onJoined }: { close: () => void; onJoined: (db: string) => Promise<void> }) {
  const device = useDevice().data
  const [way, setWay] = useState('invite')
  const [code, setCode] = useState('')
  const [name, setName] = useState<string>()
  const byInvite = way === 'invite'

  async function join(job: JobID) {
    if (name !== undefined) await backend.RenameDevice(name.trim())
    await onJoined(await (byInvite ? backend.Join(job, code.trim()) : backend.AskNearby(job)))
  }

  return (
    <Stack>
      <SegmentedControl
        aria-label="How to join"
        value={way}
        onChange={setWay}
        data={[
          { value: 'invite', label: 'I have an invite' },
          { value: 'nearby', label: 'Ask someone nearby' },
        ]}
      />
      <DialogForm
        key={way}
        action={byInvite ? 'Join' : 'Ask to join'}
        doing={byInvite ? 'Reaching the inviter' : 'Asking devices nearby'}
        disabled={(byInvite && !code.trim()) || name?.trim() === ''}
        onSubmit={join}
        close={close}
      >
        {byInvite ? <InviteField code={code} onChange={setCode} /> : <NearbyCodes />}
        <TextInput
          label="This device’s name"
          description={DEVICE_NAME_HINT}
          value={name ?? device?.name ?? ''}
          onChange={(event) => setName(event.target.value)}
        />
      </DialogForm>
    </Stack>
  )
}
