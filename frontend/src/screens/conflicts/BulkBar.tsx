import { Button, Checkbox, Menu } from '@mantine/core'
import { ChevronDown } from 'lucide-react'
import { backend } from '../../api/backend'
import type { Conflict, EventID, JobID } from '../../api/types'
import { confirm } from '../../ui/dialogs'
import { messageOf, wasCancelled } from '../../ui/errors'
import { useDatabase } from '../../ui/navigation'
import { count } from '../../ui/words'

const WAYS = [
  {
    how: 'keep',
    label: 'Keep current',
    effect: 'The parked changes are discarded. Each can be brought back from Settled.',
  },
  { how: 'take', label: 'Take parked', effect: 'The parked changes are applied over the current data, oldest first.' },
  { how: 'rerun', label: 'Run again', effect: 'The parked changes are run again on today’s data, oldest first.' },
] as const

interface Props {
  conflicts: Conflict[]
  ticked: ReadonlySet<EventID>
  onTick: (ticked: ReadonlySet<EventID>) => void
}

/** Settles the ticked conflicts, and never one that arrived or changed after the person looked. */
export function BulkBar({ conflicts, ticked, onTick }: Props) {
  const { db } = useDatabase()
  const chosen = conflicts.filter(({ id }) => ticked.has(id))

  function settleAll({ how, label, effect }: (typeof WAYS)[number]) {
    const left = new Set(chosen)
    async function onSubmit(job: JobID, signal: AbortSignal): Promise<void> {
      const before = left.size
      let failure: unknown
      for (const conflict of left) {
        if (signal.aborted) throw new Error('cancelled')
        try {
          await backend.Resolve(job, db, { id: conflict.id, how, seen: conflict.seen })
          left.delete(conflict)
        } catch (error) {
          if (wasCancelled(error)) throw error
          failure ??= error
        }
      }
      if (!failure) return
      // Those that were settled may have made room for the rest.
      if (left.size < before) return onSubmit(job, signal)
      throw new Error(`${count(left.size, 'conflict')} could not be settled this way. ${messageOf(failure)}`)
    }
    confirm(`Settle ${count(chosen.length, 'conflict')}?`, effect, { action: label, doing: 'Settling', onSubmit })
  }

  return (
    <div className="toolbar" style={{ justifyContent: 'space-between' }}>
      <Checkbox
        size="xs"
        label={chosen.length > 0 ? `${chosen.length} selected` : 'Select all'}
        checked={chosen.length === conflicts.length}
        indeterminate={chosen.length > 0 && chosen.length < conflicts.length}
        onChange={() => onTick(new Set(chosen.length > 0 ? [] : conflicts.map(({ id }) => id)))}
      />
      <Menu position="bottom-end">
        <Menu.Target>
          <Button variant="default" disabled={chosen.length === 0} rightSection={<ChevronDown />}>
            Settle selected
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {WAYS.map((way) => (
            <Menu.Item key={way.how} onClick={() => settleAll(way)}>
              {way.label}…
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    </div>
  )
}
