import { Button, Stack } from '@mantine/core'
import { notifications } from '@mantine/notifications'
import { useEffect } from 'react'
import { usePreference } from '../api/preferences'
import { usePushed } from '../api/usePushed'
import { openDatabase } from '../screens/start/actions'

const noticeId = (db: string) => `parked ${db}`

/** Tells the person when a change of theirs is parked, whichever database is open. */
export function useParkedNotices() {
  const [db, screen] = [usePreference('database'), usePreference('screen')]
  // The notice would cover the buttons of the screen that it leads to.
  const reviewing = screen === 'conflicts' ? db : ''
  useEffect(() => {
    notifications.hide(noticeId(reviewing))
  }, [reviewing])

  usePushed('changed', ({ database, parked, status }) => {
    const id = noticeId(database)
    if (status.conflicts === 0) notifications.hide(id)
    if (parked.length === 0 || status.conflicts === 0 || database === reviewing) return
    notifications.show({
      id,
      color: 'yellow',
      autoClose: false,
      title: `A change of yours in ${database} was parked`,
      message: (
        <Stack gap="xs" align="flex-start">
          It clashes with someone else’s. Nothing is lost: it waits for anyone to review it.
          <Button variant="default" onClick={() => void openDatabase(database, 'conflicts')}>
            Review conflicts
          </Button>
        </Stack>
      ),
    })
  })
}
