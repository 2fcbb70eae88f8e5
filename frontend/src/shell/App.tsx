import { MantineProvider } from '@mantine/core'
import { useColorScheme } from '@mantine/hooks'
import { ModalsProvider } from '@mantine/modals'
import { Notifications } from '@mantine/notifications'
import { QueryClientProvider } from '@tanstack/react-query'
import { useEffect } from 'react'
import { backend } from '../api/backend'
import { setPreference, usePreference } from '../api/preferences'
import { queryClient, useDatabases } from '../api/queries'
import type { MenuAction } from '../api/types'
import { usePushed } from '../api/usePushed'
import { showAbout } from '../device/actions'
import { NearbyRequests } from '../screens/members/NearbyRequests'
import { closeDatabase, joinDatabase, newDatabase, openFile, restoreBackup } from '../screens/start/actions'
import { StartScreen } from '../screens/start/StartScreen'
import { ErrorBoundary, Failed } from '../ui/errors'
import { Waiting } from '../ui/jobs'
import { readableColors, theme } from '../ui/theme'
import { DatabaseWindow } from './DatabaseWindow'
import { useParkedNotices } from './useParkedNotices'

function useScheme(): 'light' | 'dark' {
  const system = useColorScheme(undefined, { getInitialValueInEffect: false })
  const chosen = usePreference('theme')
  return chosen === 'light' || chosen === 'dark' ? chosen : system
}

function Window() {
  const databases = useDatabases()
  const name = usePreference('database')
  const scheme = useScheme()
  const open = databases.data?.find((info) => info.name === name)
  useParkedNotices()

  const actions: Partial<Record<MenuAction, () => void>> = {
    new: newDatabase,
    open: openFile,
    join: joinDatabase,
    restore: restoreBackup,
    start: closeDatabase,
    about: showAbout,
    theme: () => setPreference('theme', scheme === 'dark' ? 'light' : 'dark'),
  }
  usePushed('menu', (action) => actions[action]?.())

  const drawn = !databases.isPending
  useEffect(() => {
    if (drawn) void backend.Ready()
  }, [drawn])

  if (databases.isPending) return <Waiting label="Opening your databases" />
  if (!databases.data) {
    return <Failed title="Your databases could not be listed" error={databases.error} onRetry={databases.refetch} />
  }
  return (
    <>
      {open?.status ? (
        <DatabaseWindow key={name} db={name} status={open.status} />
      ) : (
        <StartScreen databases={databases.data} />
      )}
      <NearbyRequests databases={databases.data} preferred={name} />
    </>
  )
}

export function App() {
  return (
    <MantineProvider theme={theme} cssVariablesResolver={readableColors} forceColorScheme={useScheme()}>
      <QueryClientProvider client={queryClient}>
        <ModalsProvider>
          <Notifications position="bottom-right" limit={4} containerWidth={400} autoClose={5000} mb={24} />
          <div className="pane" style={{ height: '100%' }}>
            <ErrorBoundary>
              <Window />
            </ErrorBoundary>
          </div>
        </ModalsProvider>
      </QueryClientProvider>
    </MantineProvider>
  )
}
