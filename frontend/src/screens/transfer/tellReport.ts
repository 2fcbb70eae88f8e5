import { notifications } from '@mantine/notifications'
import type { TransferReport } from '../../api/types'
import { tell } from '../../ui/jobs'

/** Says that a transfer worked. What could not be carried over stays on show until it is dismissed. */
export function tellReport(title: string, { notes }: TransferReport) {
  if (notes.length === 0) tell(title)
  else notifications.show({ color: 'yellow', title, message: notes.join(' '), autoClose: false })
}
