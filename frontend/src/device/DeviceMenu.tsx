import { ActionIcon, Menu } from '@mantine/core'
import { Check, Info, Monitor, Moon, Pause, Pencil, Play, Settings, Sun } from 'lucide-react'
import { setPreference, usePreference } from '../api/preferences'
import { useDevice } from '../api/queries'
import { renameDevice, setPaused, showAbout } from './actions'

const THEMES = [
  { value: '', label: 'Same as the system', Icon: Monitor },
  { value: 'light', label: 'Light', Icon: Sun },
  { value: 'dark', label: 'Dark', Icon: Moon },
]

/** The settings that belong to this device, not to a database. */
export function DeviceMenu() {
  const device = useDevice().data
  const theme = usePreference('theme')
  return (
    <Menu position="bottom-end" width={230}>
      <Menu.Target>
        <ActionIcon aria-label="Settings">
          <Settings />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label className="clip">This device: {device?.name}</Menu.Label>
        <Menu.Item leftSection={<Pencil />} onClick={() => renameDevice(device?.name ?? '')}>
          Rename this device…
        </Menu.Item>
        <Menu.Item leftSection={device?.paused ? <Play /> : <Pause />} onClick={() => setPaused(!device?.paused)}>
          {device?.paused ? 'Resume syncing' : 'Pause syncing'}
        </Menu.Item>
        <Menu.Divider />
        <Menu.Label>Appearance</Menu.Label>
        {THEMES.map(({ value, label, Icon }) => (
          <Menu.Item
            key={value}
            leftSection={<Icon />}
            rightSection={value === theme && <Check role="img" aria-label="chosen" />}
            onClick={() => setPreference('theme', value)}
          >
            {label}
          </Menu.Item>
        ))}
        <Menu.Divider />
        <Menu.Item leftSection={<Info />} onClick={showAbout}>
          About DoltSwarm
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  )
}
