import { Group, Radio } from '@mantine/core'
import type { Role } from '../../api/types'

export const ROLES: Record<Role, { label: string; description: string }> = {
  editor: { label: 'Editor', description: 'Reads and changes the data.' },
  owner: { label: 'Owner', description: 'Also adds and removes members. Have two, in case a laptop is lost.' },
}

export const DEFAULT_ROLE: Role = 'editor'

export function RoleField({ role, onChange }: { role: Role; onChange: (role: Role) => void }) {
  return (
    <Radio.Group label="They join as" value={role} onChange={onChange}>
      <Group mt={6} grow align="flex-start">
        {Object.entries(ROLES).map(([value, words]) => (
          <Radio key={value} value={value} {...words} />
        ))}
      </Group>
    </Radio.Group>
  )
}
