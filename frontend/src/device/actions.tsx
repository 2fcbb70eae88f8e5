import { Code, Stack, Text } from '@mantine/core'
import { backend } from '../api/backend'
import { refresh, useDevice } from '../api/queries'
import { openDialog, prompt } from '../ui/dialogs'
import { report } from '../ui/errors'

export const DEVICE_NAME_HINT = 'Others see it beside your changes. For example: Front desk.'

export function setPaused(paused: boolean) {
  const change = paused ? backend.Pause() : backend.Resume()
  change.then(() => refresh(['device'])).catch(report(paused ? 'Syncing was not paused' : 'Syncing was not resumed'))
}

export function renameDevice(initial: string) {
  prompt('Rename this device', {
    label: 'Name',
    hint: DEVICE_NAME_HINT,
    initial,
    action: 'Rename',
    onSubmit: (name) => backend.RenameDevice(name),
  })
}

function About() {
  const device = useDevice().data
  return (
    <Stack gap="xs">
      <Text>A database that a few people share over their own network, with no server and no account.</Text>
      <Text>Version {device?.version}. Apache License 2.0.</Text>
      <Text>Your data is kept in this folder:</Text>
      <Code style={{ overflowWrap: 'anywhere' }}>{device?.folder}</Code>
    </Stack>
  )
}

export const showAbout = () => openDialog('About DoltSwarm', () => <About />)
