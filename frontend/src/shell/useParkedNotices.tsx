import { Button, Stack } from '@mantine/core'
import { notifications } from '@mantine/notifications'
import { usePushed } from '../api/usePushed'
import { openDatabase } from '../screens/start/actions'

/** Tells the person when a change of theirs is parked, whichever database is open. */
export function useParkedNotices() {
  usePushed('changed', ({ database, parked, status }) => {
    const id = `parked ${database}`
    if (status.conflicts === 0) notifications.hide(id)
    if (parked.length === 0 || status.conflicts === 0) return
    function review() {
      notifications.hide(id)
      void openDatabase(database, 'conflicts')
    }
    notifications.show({
      id,
      color: 'yellow',
      autoClose: false,
      title: `A change of yours in ${database} was parked`,
      message: (
        <Stack gap="xs" align="flex-start">
          It clashes with someone else’s. Nothing is lost: it waits for anyone to review it.
          <Button variant="default" onClick={review}>
            Review conflicts
          </Button>
        </Stack>
      ),
    })
  })
}
