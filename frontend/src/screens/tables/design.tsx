import { Button, Group, Text, TextInput } from '@mantine/core'
import { Plus, X } from 'lucide-react'
import { useState } from 'react'
import { backend } from '../../api/backend'
import { dataKey, refresh } from '../../api/queries'
import type { Column, ColumnDesign, JobID } from '../../api/types'
import { IconButton } from '../../ui/buttons'
import { confirm, DialogForm, openDialog, prompt } from '../../ui/dialogs'
import { blankColumn, ColumnFields, ColumnRules, isDesigned } from './ColumnFields'

const trimmed = (design: ColumnDesign) => ({ ...design, name: design.name.trim() })

function TableForm({ db, close, onCreated }: { db: string; close: () => void; onCreated: (name: string) => void }) {
  const [name, setName] = useState('')
  const [columns, setColumns] = useState([blankColumn('Name')])
  async function create() {
    await backend.CreateTable(db, name.trim(), columns.map(trimmed))
    await refresh(dataKey(db))
    onCreated(name.trim())
  }
  return (
    <DialogForm
      action="Create table"
      disabled={!name.trim() || !columns.every(isDesigned)}
      onSubmit={create}
      close={close}
    >
      <TextInput data-autofocus label="Table name" value={name} onChange={(event) => setName(event.target.value)} />
      {columns.map((design, index) => (
        <Group key={index} gap="xs" align="flex-end" role="group" aria-label={`Column ${index + 1}`}>
          <ColumnFields
            db={db}
            design={design}
            autoFocus={index > 0 || undefined}
            onChange={(changed) => setColumns(columns.with(index, changed))}
          />
          <IconButton
            label="Remove this column"
            disabled={columns.length === 1}
            onClick={() => setColumns(columns.toSpliced(index, 1))}
          >
            <X />
          </IconButton>
        </Group>
      ))}
      <Group justify="space-between">
        <Button variant="default" leftSection={<Plus />} onClick={() => setColumns([...columns, blankColumn()])}>
          Add column
        </Button>
        <Text c="dimmed">Each row also gets an id, which is filled in for you.</Text>
      </Group>
    </DialogForm>
  )
}

export function newTable(db: string, onCreated: (name: string) => void) {
  openDialog('New table', (close) => <TableForm db={db} close={close} onCreated={onCreated} />, { size: 680 })
}

export function renameTable(db: string, table: string, onRenamed: (name: string) => void) {
  prompt(`Rename ${table}`, {
    label: 'Name',
    initial: table,
    action: 'Rename',
    onSubmit: (name) => backend.RenameTable(db, table, name).then(() => onRenamed(name)),
  })
}

const FOR_EVERYONE = 'is deleted for every member. It stays in History, where the deletion can be reverted.'

export function dropTable(db: string, table: string) {
  confirm(`Delete ${table}?`, `The table, with all its rows, ${FOR_EVERYONE}`, {
    action: 'Delete table',
    danger: true,
    onSubmit: () => backend.DropTable(db, table),
  })
}

export function dropColumn(db: string, table: string, column: string) {
  confirm(`Delete ${column}?`, `The column, with all its values, ${FOR_EVERYONE}`, {
    action: 'Delete column',
    doing: 'Deleting the column',
    danger: true,
    onSubmit: (job) => backend.DropColumn(job, db, table, column),
  })
}

interface ColumnFormProps {
  db: string
  initial: ColumnDesign
  action: string
  save: (job: JobID, design: ColumnDesign) => Promise<void>
}

function ColumnForm({ db, initial, action, save, close }: ColumnFormProps & { close: () => void }) {
  const [design, setDesign] = useState(initial)
  return (
    <DialogForm
      action={action}
      doing="Changing the table"
      disabled={!isDesigned(design)}
      onSubmit={(job) => save(job, trimmed(design))}
      close={close}
    >
      <ColumnFields db={db} design={design} autoFocus onChange={setDesign} />
      <ColumnRules design={design} onChange={setDesign} />
    </DialogForm>
  )
}

function designColumn(title: string, props: ColumnFormProps) {
  openDialog(title, (close) => <ColumnForm {...props} close={close} />, { size: 640 })
}

export function addColumn(db: string, table: string) {
  designColumn(`Add a column to ${table}`, {
    db,
    initial: blankColumn(),
    action: 'Add column',
    save: (job, design) => backend.AddColumn(job, db, table, design),
  })
}

export function changeColumn(db: string, table: string, column: Column) {
  designColumn(`Change ${column.name}`, {
    db,
    initial: column.design,
    action: 'Save',
    save: (job, design) => backend.ChangeColumn(job, db, table, column.name, design),
  })
}
