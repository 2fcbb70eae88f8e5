import { NativeSelect, Radio, Stack } from '@mantine/core'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { useSchema } from '../../api/queries'
import type { JobID } from '../../api/types'
import { DialogForm } from '../../ui/dialogs'
import { count } from '../../ui/words'
import { tellReport } from './tellReport'

const FORMATS = [
  { value: 'xlsx', label: 'Excel workbook', description: 'A sheet for each table.' },
  { value: 'csv', label: 'CSV', description: 'One table, for any program.' },
  { value: 'sqlite', label: 'SQLite database', description: 'With keys and links between tables.' },
  { value: 'sql', label: 'MySQL script', description: 'With the full design of each table.' },
]

/** A result of the SQL screen, or else the table that is offered first. */
export interface Exported {
  result?: number
  table?: string
}

export function ExportDialog({ db, what, close }: { db: string; what: Exported; close: () => void }) {
  const names = useSchema(db).data?.map(({ name }) => name) ?? []
  const [table, setTable] = useState(what.table ?? '')
  const [format, setFormat] = useState('xlsx')
  const { result } = what
  const several = result === undefined && !table && names.length > 1

  async function save(job: JobID) {
    const path = await backend.ChooseSaveFile(`${result === undefined ? table || db : 'result'}.${format}`)
    if (!path) throw new Error('cancelled')
    const report = await (result === undefined
      ? backend.Export(job, db, path, { tables: table ? [table] : undefined })
      : backend.ExportResult(job, db, path, result))
    tellReport(`Exported ${count(report.rows, 'row')} to ${path}`, report)
  }

  return (
    <DialogForm action="Export…" doing="Exporting" disabled={several && format === 'csv'} onSubmit={save} close={close}>
      {result === undefined && (
        <NativeSelect
          label="What"
          data={[{ value: '', label: 'All tables' }, ...names]}
          value={table}
          onChange={(event) => setTable(event.target.value)}
        />
      )}
      <Radio.Group label="Format" value={format} onChange={setFormat}>
        <Stack gap="xs" mt={6}>
          {FORMATS.map((each) => (
            <Radio key={each.value} {...each} disabled={several && each.value === 'csv'} />
          ))}
        </Stack>
      </Radio.Group>
    </DialogForm>
  )
}
