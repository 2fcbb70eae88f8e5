import { useRef, useState } from 'react'
import { backend, newJob } from '../../api/backend'
import { dataKey, refresh } from '../../api/queries'
import type { Edit, EventID, JobID, Table } from '../../api/types'
import { wasRefused } from '../../ui/errors'
import { runJob, withProgress } from '../../ui/jobs'
import { cellId, rowId, type TableCell } from './rows'
import { askAboutStale } from './StaleDialog'

/** More edits than this may take long enough to need progress and a way to cancel. */
const MANY_EDITS = 200

/** Saves a table's edits in the order they were made, and undoes them. */
export function useSaving(db: string, table: Table) {
  const queue = useRef<Promise<unknown>>(Promise.resolve())
  const steps = useRef({ undo: [] as EventID[], redo: [] as EventID[] })
  const [available, setAvailable] = useState({ undo: false, redo: false })
  // Shown in place of the stored values until the rows have been read again.
  const [pending, setPending] = useState<ReadonlyMap<string, TableCell>>(new Map())

  const [unfinished, setUnfinished] = useState(0)

  function inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = queue.current.then(work).finally(() => {
      setAvailable({ undo: steps.current.undo.length > 0, redo: steps.current.redo.length > 0 })
    })
    queue.current = result.catch(() => undefined)
    return result
  }

  /** Saves edits as one transaction. It resolves once the grid shows them. */
  async function save(edits: Edit[], options: { force?: boolean; label?: string } = {}): Promise<void> {
    const shown = edits
      .filter(({ kind }) => kind === 'set')
      .map(({ key = [], column = '', value = null }): [string, TableCell] => [
        cellId(rowId(key), column),
        { value, label: options.label },
      ])
    setPending((old) => new Map([...old, ...shown]))
    setUnfinished((n) => n + 1)
    try {
      await inTurn(async () => {
        const send = (job: JobID) => backend.Edit(job, db, { table: table.name, edits, force: options.force })
        const { event, stale } = await (edits.length > MANY_EDITS ? withProgress('Saving', send) : send(newJob()))
        if (event) steps.current = { undo: [...steps.current.undo, event], redo: [] }
        if (stale.length > 0)
          askAboutStale({ db, table, edits, stale, force: () => save(edits, { ...options, force: true }) })
      })
      await refresh(dataKey(db))
    } finally {
      setUnfinished((n) => n - 1)
      const done = new Set(shown.map(([, cell]) => cell))
      setPending((old) => new Map([...old].filter(([, cell]) => !done.has(cell))))
    }
  }

  function revert(from: 'undo' | 'redo', to: 'undo' | 'redo') {
    runJob('Undoing', `Could not ${from} the change`, (job) =>
      inTurn(async () => {
        const last = steps.current[from].pop()
        if (!last) return
        try {
          steps.current[to].push(await backend.Revert(job, db, last))
        } catch (error) {
          // A step that was refused would only block those before it. Any other can be tried again.
          if (!wasRefused(error)) steps.current[from].push(last)
          throw error
        }
      }),
    )
  }

  return {
    pending,
    busy: unfinished > 0,
    save,
    available,
    undo: () => revert('undo', 'redo'),
    redo: () => revert('redo', 'undo'),
  }
}

export type Saving = ReturnType<typeof useSaving>
