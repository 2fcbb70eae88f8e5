import { Alert, Stack, Text } from '@mantine/core'
import { notifications } from '@mantine/notifications'
import { TriangleAlert } from 'lucide-react'
import { backend } from '../../api/backend'
import { preference, setPreference } from '../../api/preferences'
import { dataKey, logKey, queryClient, refresh, useDatabases } from '../../api/queries'
import type { JobID } from '../../api/types'
import { confirm, openDialog, prompt } from '../../ui/dialogs'
import { report } from '../../ui/errors'
import { runJob, tell } from '../../ui/jobs'
import type { Screen } from '../../ui/navigation'
import { count, sentence } from '../../ui/words'
import { chooseAndImport } from '../transfer/actions'
import { JoinDialog } from './JoinDialog'

export async function openDatabase(db: string, screen: Screen = 'tables') {
  await refresh(['device'])
  setPreference('screen', screen)
  setPreference('database', db)
}

export function closeDatabase() {
  setPreference('database', '')
}

export function newDatabase() {
  prompt('New database', {
    label: 'Name',
    action: 'Create',
    onSubmit: async (name) => openDatabase(await backend.CreateDatabase(name)),
  })
}

export function openFile() {
  chooseAndImport({ onCreated: openDatabase })
}

export function joinDatabase() {
  openDialog('Join a database', (close) => <JoinDialog close={close} onJoined={openDatabase} />, { size: 520 })
}

export function trySample() {
  runJob('Making the sample', 'The sample could not be made', async (job) =>
    openDatabase(await backend.CreateSample(job)),
  )
}

/** Asks for a folder, and only then starts the job and its progress bar. */
function withFolder(
  title: string,
  label: string,
  failure: string,
  work: (job: JobID, folder: string) => Promise<void>,
) {
  backend.ChooseFolder(title).then((folder) => {
    if (folder) runJob(label, failure, (job) => work(job, folder))
  }, report(failure))
}

export function backUp(db: string) {
  withFolder(`Where to back up ${db}`, 'Backing up', 'No backup was made', async (job, folder) =>
    tell(`Backed up to ${await backend.Backup(job, db, folder)}`),
  )
}

export function restoreBackup() {
  withFolder('The backup to restore', 'Restoring', 'The backup was not restored', async (job, folder) =>
    openDatabase(await backend.RestoreBackup(job, folder)),
  )
}

/** Another database may take the name, and must not show this one's data. */
function forget(db: string) {
  for (const queryKey of [dataKey(db), logKey(db)]) queryClient.removeQueries({ queryKey })
  for (const key of ['sql', 'sql history']) setPreference(`${key} ${db}`, '')
}

export function repairDatabase(db: string) {
  async function repair(job: JobID) {
    const { rescued, lost, damaged } = await backend.Repair(job, db)
    for (const key of [dataKey(db), logKey(db)]) void refresh(key)
    const outcome = `Kept ${count(rescued, 'change')} that only this device had. The old copy is in ${damaged}.`
    const unread = lost?.length ? ` These could not be read, and need making again: ${lost.join('; ')}.` : ''
    notifications.show({
      color: unread ? 'yellow' : 'green',
      title: `${db} is repaired`,
      message: outcome + unread,
      autoClose: false,
    })
  }
  confirm(
    `Repair ${db}?`,
    'This fetches a fresh copy from another member, who must be online, and keeps the changes that only this device has. The old copy is set aside, not deleted.',
    { action: 'Repair', doing: 'Fetching a fresh copy', onSubmit: repair },
  )
}

export function renameDatabase(db: string) {
  prompt(`Rename ${db}`, {
    label: 'Name',
    hint: 'The name changes on this device only.',
    initial: db,
    action: 'Rename',
    onSubmit: async (name) => {
      await backend.RenameDatabase(db, name)
      if (name === db) return
      for (const key of ['sql', 'sql history']) setPreference(`${key} ${name}`, preference(`${key} ${db}`))
      forget(db)
    },
  })
}

function RemovalWarning({ db, children }: { db: string; children: string }) {
  const onlyCopy = useDatabases().data?.find(({ name }) => name === db)?.onlyCopy
  return (
    <Stack>
      <Text>{children}</Text>
      {onlyCopy && (
        <Alert color="red" icon={<TriangleAlert />} title="This cannot be undone">
          {sentence(onlyCopy)} Back it up first if you may need it.
        </Alert>
      )}
    </Stack>
  )
}

export async function removeDatabase(db: string, how: 'Leave' | 'Delete') {
  await refresh(['device'])
  const effect =
    how === 'Leave'
      ? 'The others are told that this device has left, and its copy is deleted. Coming back takes a new invite.'
      : 'The copy on this device is deleted. Any other members keep theirs, and are not told.'
  confirm(`${how} ${db}?`, <RemovalWarning db={db}>{effect}</RemovalWarning>, {
    action: how,
    doing: how === 'Leave' ? 'Telling the others' : undefined,
    danger: true,
    onSubmit: async (job) => {
      await (how === 'Leave' ? backend.LeaveDatabase(job, db) : backend.DeleteDatabase(db))
      forget(db)
    },
  })
}
