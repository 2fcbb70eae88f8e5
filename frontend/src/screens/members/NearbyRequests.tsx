import { Button, Modal, NativeSelect, Text } from '@mantine/core'
import { UserPlus } from 'lucide-react'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { useNearby } from '../../api/queries'
import type { DatabaseInfo, NearbyPeer } from '../../api/types'
import { DialogForm } from '../../ui/dialogs'
import { report } from '../../ui/errors'
import { DEFAULT_ROLE, RoleField } from './roles'

export function PairingCode({ code }: { code: string }) {
  return (
    <Text data-testid="pairing-code" ff="monospace" fz={28} fw={600} ta="center">
      {code}
    </Text>
  )
}

interface ApprovalProps {
  request: NearbyPeer
  names: string[]
  preferred: string
  close: () => void
}

function Approval({ request, names, preferred, close }: ApprovalProps) {
  const [db, setDb] = useState(names.includes(preferred) ? preferred : (names[0] ?? ''))
  const [role, setRole] = useState(DEFAULT_ROLE)
  return (
    <Modal opened title={`Let “${request.name}” join?`} onClose={close}>
      <DialogForm
        action="The codes match: approve"
        onSubmit={() => backend.ApproveNearby(request.device, db, role)}
        close={close}
      >
        <Text>Any device can give itself any name. Look at their screen, and approve only if it shows this code:</Text>
        <PairingCode code={request.code} />
        <NativeSelect label="Database" data={names} value={db} onChange={(event) => setDb(event.target.value)} />
        <RoleField role={role} onChange={setRole} />
      </DialogForm>
    </Modal>
  )
}

/** Shows that a device asks to join. It takes no focus, since anyone on the network can ask. */
export function NearbyRequests({ databases, preferred }: { databases: DatabaseInfo[]; preferred: string }) {
  const requests = useNearby().data?.requests ?? []
  const [reviewing, setReviewing] = useState<string>()
  const names = databases
    .filter(({ status }) => status?.members?.some((member) => member.self && member.role === 'owner'))
    .map(({ name }) => name)
  const reviewed = requests.find(({ code }) => code === reviewing)
  if (names.length === 0) return null
  return (
    <>
      {requests.slice(0, 3).map(({ device, name, code }) => (
        <div key={device} role="status" className="banner" style={{ borderTop: '1px solid var(--line)' }}>
          <UserPlus />
          <span className="clip">A device nearby, “{name}”, asks to join.</span>
          <Button onClick={() => setReviewing(code)}>Compare codes…</Button>
          <Button variant="default" onClick={() => void backend.DeclineNearby(device).catch(report('Not declined'))}>
            Decline
          </Button>
        </div>
      ))}
      {reviewed && (
        <Approval request={reviewed} names={names} preferred={preferred} close={() => setReviewing(undefined)} />
      )}
    </>
  )
}
