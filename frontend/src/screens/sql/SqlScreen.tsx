import { Box, Button, EmptyState, Stack, Text, Title } from '@mantine/core'
import { useDebouncedCallback } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { Play, Square, SquareTerminal, TriangleAlert } from 'lucide-react'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { preference, setPreference, usePreference } from '../../api/preferences'
import { refresh, useSchema } from '../../api/queries'
import type { ConsoleRun } from '../../api/types'
import { MOD } from '../../ui/buttons'
import { ErrorNote, wasCancelled } from '../../ui/errors'
import { useJob, Waiting } from '../../ui/jobs'
import { useDatabase } from '../../ui/navigation'
import { Results } from './Results'
import { quoteName, SqlEditor } from './SqlEditor'

const HISTORY_LENGTH = 50
/** Longer scripts are run but not remembered. */
const LONGEST_KEPT = 10_000

const readHistory = (saved: string) => (saved ? (JSON.parse(saved) as string[]) : [])

export default function SqlScreen() {
  const { db } = useDatabase()
  const tables = useSchema(db).data
  const [draftKey, historyKey] = [`sql ${db}`, `sql history ${db}`]
  const history = readHistory(usePreference(historyKey))
  const [text, setText] = useState(() => preference(draftKey))
  const [loads, setLoads] = useState(0)
  const [selected, setSelected] = useState('')
  const [last, setLast] = useState<ConsoleRun & { id: string }>()
  const { job, error, run, cancel } = useJob()
  // The console outlives this screen and a cancelled run, so only the backend knows.
  const consoleKey = ['console', db]
  const inTransaction = useQuery({ queryKey: consoleKey, queryFn: () => backend.InTransaction(db), gcTime: 0 }).data
  const keepDraft = useDebouncedCallback(
    (draft: string) => setPreference(draftKey, draft.length > LONGEST_KEPT ? '' : draft),
    {
      delay: 1000,
      flushOnUnmount: true,
    },
  )

  function execute(script: string) {
    run(async (id) => {
      try {
        setLast({ ...(await backend.RunSQL(id, db, script)), id })
      } catch (failure) {
        if (!wasCancelled(failure)) throw failure
        setLast({ id, results: [], error: 'cancelled', errorLine: 0 })
      } finally {
        await refresh(consoleKey)
      }
    })
  }

  function runTyped() {
    const script = selected.trim() ? selected : text
    const entry = script.trim()
    if (!entry) return
    const newest = [entry, ...history.filter((old) => old !== entry)].slice(0, HISTORY_LENGTH)
    if (entry.length <= LONGEST_KEPT) setPreference(historyKey, JSON.stringify(newest))
    execute(script)
  }

  function load(script: string) {
    setText(script)
    setSelected('')
    setLoads(loads + 1)
  }

  const example = tables?.[0] && `SELECT * FROM ${quoteName(tables[0].name)} LIMIT 100`
  const problem = error ?? (last?.error && (last.errorLine ? `Line ${last.errorLine}: ${last.error}` : last.error))
  return (
    <div className="panes">
      <div className="pane">
        <div className="toolbar">
          <Title size="h3" mr={4}>
            SQL
          </Title>
          {job ? (
            <Button color="red" leftSection={<Square />} onClick={cancel}>
              Cancel
            </Button>
          ) : (
            <Button leftSection={<Play />} disabled={!text.trim()} onClick={runTyped}>
              {selected.trim() ? 'Run selection' : 'Run'}
            </Button>
          )}
          <Text c="dimmed">{MOD}Enter runs. What you change here is shared like any other change.</Text>
        </div>
        <SqlEditor
          key={loads}
          text={text}
          tables={tables}
          onChange={(typed) => {
            setText(typed)
            keepDraft(typed)
          }}
          onSelect={setSelected}
          onRun={runTyped}
        />
        {inTransaction && (
          <div className="banner" data-tone="warning">
            <TriangleAlert />A transaction is open. Nobody else sees its changes until it is committed.
            <Button ml="auto" variant="default" onClick={() => execute('ROLLBACK')}>
              Roll back
            </Button>
            <Button onClick={() => execute('COMMIT')}>Commit</Button>
          </div>
        )}
        {!job && Boolean(problem) && (
          <Box p={12}>
            <ErrorNote error={problem} />
          </Box>
        )}
        {job ? (
          <Waiting label="Running" />
        ) : last ? (
          <Results key={last.id} db={db} run={last.id} results={last.results} />
        ) : (
          <EmptyState
            m="auto"
            icon={<SquareTerminal />}
            title="Ask the data anything"
            description="The language is MySQL’s. Results appear here."
          >
            {example && !text && (
              <Button variant="default" onClick={() => load(example)}>
                Start from an example
              </Button>
            )}
          </EmptyState>
        )}
      </div>
      <aside aria-label="Earlier queries" className="inspector" style={{ width: 250 }}>
        <div className="toolbar">
          <Title order={2} size="h3" flex={1}>
            Earlier queries
          </Title>
          {history.length > 0 && (
            <Button variant="subtle" px={8} onClick={() => setPreference(historyKey, '')}>
              Clear
            </Button>
          )}
        </div>
        <Stack gap={2} p={8} className="scroll">
          {history.map((script) => (
            <button key={script} className="list-item" onClick={() => load(script)}>
              <Text component="span" size="xs" ff="monospace" lineClamp={3} style={{ overflowWrap: 'anywhere' }}>
                {script}
              </Text>
            </button>
          ))}
          {history.length === 0 && (
            <Text c="dimmed" p={4}>
              What you run is kept here, on this device only.
            </Text>
          )}
        </Stack>
      </aside>
    </div>
  )
}
