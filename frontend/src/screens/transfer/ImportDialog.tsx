import { Alert, Checkbox, Group, List, NativeSelect, Radio, Stack, Text, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { CircleHelp } from 'lucide-react'
import { useState } from 'react'
import { backend, jobFor } from '../../api/backend'
import { dataKey, refresh } from '../../api/queries'
import type { ImportOptions, ImportPreview, JobID, Question, TableOptions } from '../../api/types'
import { DialogForm } from '../../ui/dialogs'
import { ErrorNote } from '../../ui/errors'
import { Waiting } from '../../ui/jobs'
import { and, count, sentence } from '../../ui/words'
import { override } from './options'
import { SheetPreview } from './SheetPreview'
import { tellReport } from './tellReport'

/** A new database, or one that is open, with the table that was asked for. */
export type Destination =
  | { db?: undefined; table?: undefined; onCreated: (db: string) => Promise<void> }
  | { db: string; table: string | undefined; onImported: (table: string | undefined) => void }

interface Props {
  path: string
  file: string
  destination: Destination
  close: () => void
}

export default function ImportDialog({ path, file, destination, close }: Props) {
  const { db, table } = destination
  const [name, setName] = useState('')
  const [options, setOptions] = useState<ImportOptions>({})
  const [shown, setShown] = useState(0)
  const [settled] = useDebouncedValue(options, 400)
  const inspection = useQuery({
    queryKey: ['inspect', path, settled],
    queryFn: ({ signal }) => backend.InspectFile(jobFor(signal), path, settled),
    gcTime: 0,
  })
  const schema = useQuery({
    queryKey: dataKey(db ?? '', 'schema', ''),
    queryFn: () => backend.Schema(db ?? '', ''),
    enabled: !!db,
  })

  // The last good preview stays, so that a choice that fails can be taken back. So do answered questions.
  const [{ preview, questions }, setKnown] = useState<{ preview?: ImportPreview; questions: Question[] }>({
    questions: [],
  })
  if (inspection.data && inspection.data !== preview) {
    const asked = [...questions, ...inspection.data.questions]
    setKnown({
      preview: inspection.data,
      questions: asked.filter(({ option }, i) => asked.findIndex((each) => each.option === option) === i),
    })
    const first = inspection.data.tables[0]
    if (!preview && table && first && inspection.data.format !== 'sql') {
      setOptions({
        tables: inspection.data.tables.map(({ source }) =>
          source === first.source ? { source, name: table } : { source, skip: true },
        ),
      })
    }
  }

  const script = preview?.format === 'sql'
  const overridesOf = (source: string) => options.tables?.find((each) => each.source === source)
  const changeTable = (change: TableOptions) => setOptions({ ...options, tables: override(options.tables, change) })
  const sheets =
    preview?.tables.map((sheet) => ({ ...sheet, skip: overridesOf(sheet.source)?.skip ?? sheet.skip })) ?? []
  const included = sheets.filter(({ skip }) => !skip)
  const exists = (sheet: { name: string }) =>
    schema.data?.some((each) => each.name.toLowerCase() === sheet.name.toLowerCase()) ?? false
  const sheet = sheets[shown]
  const checking = settled !== options || inspection.isFetching
  const ready = inspection.data?.questions.length === 0 && !checking && (script || included.length > 0)

  async function run(job: JobID) {
    if (destination.db === undefined) {
      await destination.onCreated(await backend.CreateFromFile(job, name.trim(), path, options))
      return
    }
    const report = await backend.Import(job, destination.db, path, options)
    await refresh(dataKey(destination.db))
    destination.onImported(report.tables[0]?.name)
    tellReport(`Imported ${count(report.rows, 'row')}.`, report)
  }

  const rows = included.reduce((sum, each) => sum + each.rows, 0)
  return (
    <DialogForm action="Import" doing="Importing" disabled={!ready} onSubmit={run} close={close}>
      {!preview && !inspection.error && <Waiting label="Reading the file" />}
      {questions.map(({ option, text, choices }) => (
        <Alert key={option} color="yellow" icon={<CircleHelp />} p="sm" role="group">
          <Radio.Group
            label={`${sentence(text)} Which is it?`}
            value={options[option] ?? null}
            onChange={(value) => setOptions({ ...options, [option]: value })}
          >
            <Group mt={6}>
              {choices.map((choice) => (
                <Radio key={choice.value} {...choice} />
              ))}
            </Group>
          </Radio.Group>
        </Alert>
      ))}
      {script && (
        <Text>
          This is a MySQL script, which is run as a whole.
          {sheets.length > 0 && ` It makes ${and(sheets.map((each) => each.name))}.`}
        </Text>
      )}
      {!script && sheet && (
        <Group align="flex-start" wrap="nowrap">
          {sheets.length > 1 && (
            <Stack
              gap={2}
              w={210}
              mah={340}
              flex="none"
              role="group"
              aria-label="Tables in the file"
              style={{ overflowY: 'auto' }}
            >
              {sheets.map(({ source, skip, rows }, index) => (
                <Group key={source} gap={6} wrap="nowrap">
                  <Checkbox
                    size="xs"
                    aria-label={`Import ${source}`}
                    checked={!skip}
                    onChange={() => changeTable({ source, skip: !skip })}
                  />
                  <button
                    type="button"
                    className="list-item clip"
                    style={{ paddingBlock: 3 }}
                    aria-current={index === shown}
                    onClick={() => setShown(index)}
                  >
                    <span className="clip spacer">{source}</span>
                    {rows.toLocaleString('en')}
                  </button>
                </Group>
              ))}
            </Stack>
          )}
          <SheetPreview
            key={sheet.source}
            sheet={sheet}
            options={overridesOf(sheet.source)}
            existing={exists(sheet)}
            onChange={(change) => changeTable({ source: sheet.source, ...change })}
          />
        </Group>
      )}
      {preview && preview.notes.length > 0 && (
        <List>
          {preview.notes.map((note) => (
            <List.Item key={note}>{note}</List.Item>
          ))}
        </List>
      )}
      <ErrorNote error={inspection.error} />
      {preview && (
        <Group align="flex-end" justify="space-between">
          {!db && (
            <TextInput
              size="xs"
              w={260}
              label="Name of the new database"
              placeholder={file.replace(/\.[^.]*$/, '')}
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          )}
          {!script && included.some(exists) && (
            <NativeSelect
              size="xs"
              label="If a row’s key is already in the table"
              data={[
                { value: 'append', label: 'Stop, and import nothing' },
                { value: 'update', label: 'Update that row' },
              ]}
              value={options.mode ?? 'append'}
              onChange={(event) =>
                setOptions({ ...options, mode: event.target.value === 'update' ? 'update' : 'append' })
              }
            />
          )}
          <Text c="dimmed" role="status" ml="auto">
            {checking
              ? 'Checking the file…'
              : !script &&
                `${count(rows, 'row')} in ${count(included.length, 'table')}. If any row fails, nothing is imported.`}
          </Text>
        </Group>
      )}
    </DialogForm>
  )
}
