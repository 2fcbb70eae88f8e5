import { Badge, Button, UnstyledButton } from '@mantine/core'
import { GitFork, House, Inbox, SquareTerminal, Table2, TriangleAlert, UserPlus, Users } from 'lucide-react'
import { Activity, lazy, memo, Suspense, useMemo, useState } from 'react'
import { setPreference, usePreference } from '../api/preferences'
import type { MenuAction, Status } from '../api/types'
import { usePushed } from '../api/usePushed'
import { DeviceMenu } from '../device/DeviceMenu'
import { ConflictsScreen } from '../screens/conflicts/ConflictsScreen'
import { HistoryScreen } from '../screens/history/HistoryScreen'
import { invite } from '../screens/members/InviteDialog'
import { MembersScreen } from '../screens/members/MembersScreen'
import { backUp, closeDatabase } from '../screens/start/actions'
import { TablesScreen } from '../screens/tables/TablesScreen'
import { exportData, importFile } from '../screens/transfer/actions'
import { IconButton } from '../ui/buttons'
import { ErrorBoundary } from '../ui/errors'
import { Waiting } from '../ui/jobs'
import { DatabaseContext, StatusContext, type OpenDatabase, type Route, type Screen } from '../ui/navigation'
import { sentence } from '../ui/words'
import { DatabaseMenu } from './DatabaseMenu'
import { FreshnessIndicator } from './FreshnessIndicator'
import classes from './Shell.module.css'

// Only SQL is heavy. Loading a screen lazily delays its first showing by some 300 ms.
const SCREENS = [
  { id: 'tables', label: 'Tables', Icon: Table2, View: TablesScreen },
  { id: 'sql', label: 'SQL', Icon: SquareTerminal, View: lazy(() => import('../screens/sql/SqlScreen')) },
  { id: 'history', label: 'History', Icon: GitFork, View: HistoryScreen },
  {
    id: 'conflicts',
    label: 'Conflicts',
    Icon: Inbox,
    View: ConflictsScreen,
  },
  { id: 'members', label: 'Members', Icon: Users, View: MembersScreen },
] as const

const screenNamed = (name: string) => SCREENS.find(({ id }) => id === name)?.id

/** Shows one screen. Those that have been seen keep their state, but do no work. */
const Screens = memo(function Screens({ current }: { current: Screen }) {
  const [seen, setSeen] = useState([current])
  if (!seen.includes(current)) setSeen([...seen, current])
  return SCREENS.filter(({ id }) => seen.includes(id)).map(({ id, View }) => (
    <Activity key={id} mode={id === current ? 'visible' : 'hidden'}>
      <ErrorBoundary>
        <Suspense fallback={<Waiting />}>
          <View />
        </Suspense>
      </ErrorBoundary>
    </Activity>
  ))
})

export function DatabaseWindow({ db, status }: { db: string; status: Status }) {
  const screen = screenNamed(usePreference('screen')) ?? 'tables'
  const [place, setPlace] = useState<Omit<Route, 'screen'>>({})
  const self = status.members?.find((each) => each.self)
  const member = self !== undefined
  const open = useMemo<OpenDatabase>(
    () => ({
      db,
      member,
      route: { ...place, screen },
      go: ({ screen: next, ...change }) => {
        if (next) setPreference('screen', next)
        setPlace((old) => ({ ...old, ...change }))
      },
    }),
    [db, member, place, screen],
  )
  const { go } = open

  const actions: Partial<Record<MenuAction, () => void>> = {
    import: () => importFile(open),
    export: () => exportData(db),
    backup: () => backUp(db),
  }
  usePushed('menu', (action) => (screenNamed(action) ? go({ screen: screenNamed(action) }) : actions[action]?.()))

  return (
    <DatabaseContext value={open}>
      <StatusContext value={status}>
        <header className={classes.bar}>
          <IconButton label="All databases" onClick={closeDatabase}>
            <House />
          </IconButton>
          <DatabaseMenu />
          <nav aria-label="Screens" className={classes.tabs}>
            {SCREENS.map(({ id, label, Icon }) => (
              <UnstyledButton
                key={id}
                className={classes.tab}
                aria-current={id === screen ? 'page' : undefined}
                onClick={() => go({ screen: id })}
              >
                <Icon />
                {label}
                {id === 'conflicts' && status.conflicts > 0 && (
                  <Badge component="span" variant="filled" color="red" size="sm" px={6}>
                    {status.conflicts}
                  </Badge>
                )}
              </UnstyledButton>
            ))}
          </nav>
          <span className="spacer" />
          <FreshnessIndicator />
          {self?.role === 'owner' && (
            <Button className={classes.invite} flex="none" leftSection={<UserPlus />} onClick={() => invite(db)}>
              Invite
            </Button>
          )}
          <DeviceMenu />
        </header>
        {status.problems?.map(({ code, message }) => (
          <div key={code + message} role="alert" className="banner" data-tone="warning">
            <TriangleAlert />
            {sentence(message)}
          </div>
        ))}
        <main className="panes">
          <Screens current={screen} />
        </main>
      </StatusContext>
    </DatabaseContext>
  )
}
