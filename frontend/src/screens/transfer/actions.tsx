import { lazy } from 'react'
import { backend } from '../../api/backend'
import { openDialog } from '../../ui/dialogs'
import { report } from '../../ui/errors'
import type { OpenDatabase } from '../../ui/navigation'
import { ExportDialog, type Exported } from './ExportDialog'
import type { Destination } from './ImportDialog'

const ImportDialog = lazy(() => import('./ImportDialog'))

/** Asks for a file, and shows what importing it would do. */
export function chooseAndImport(destination: Destination) {
  async function choose() {
    const path = await backend.ChooseFile()
    if (!path) return
    const file = path.split(/[\\/]/).at(-1) ?? path
    openDialog(`Import ${file}`, (close) => <ImportDialog {...{ path, file, destination, close }} />, { size: 1080 })
  }
  choose().catch(report('No file was opened'))
}

export function importFile({ db, go }: OpenDatabase, table?: string) {
  chooseAndImport({ db, table, onImported: (first) => go({ screen: 'tables', table: first, asOf: undefined }) })
}

export function exportData(db: string, what: Exported = {}) {
  openDialog(what.result === undefined ? 'Export' : 'Export the result', (close) => (
    <ExportDialog {...{ db, what, close }} />
  ))
}
