import { Button, CloseButton, Divider, Menu, TextInput, Title } from '@mantine/core'
import { useHotkeys } from '@mantine/hooks'
import { Columns3, Download, Funnel, History, Pencil, Plus, Redo2, Search, Trash2, Undo2, Upload } from 'lucide-react'
import { useRef } from 'react'
import type { Table } from '../../api/types'
import { IconButton, MoreMenu } from '../../ui/buttons'
import { useDatabase } from '../../ui/navigation'
import { exportData, importFile } from '../transfer/actions'
import { addColumn, dropTable, renameTable } from './design'
import type { Saving } from './useSaving'

interface Props {
  table: Table
  editable: boolean
  saving: Saving
  search: string
  onSearch: (search: string) => void
  onFilter: () => void
  onAddRow: () => void
  onDeleteRows: (() => void) | undefined
  onToggleHistory: () => void
}

export function TableToolbar({ table: { name, view }, editable, saving, search, ...props }: Props) {
  const open = useDatabase()
  const { db, go, route } = open
  const searchBox = useRef<HTMLInputElement>(null)
  useHotkeys([['mod+F', () => searchBox.current?.select()]])
  return (
    <div className="toolbar">
      <Title size="h3" className="clip" maw={200} mr={4}>
        {name}
      </Title>
      <TextInput
        ref={searchBox}
        size="xs"
        flex="1 1 90px"
        maw={200}
        aria-label="Search this table"
        placeholder="Search"
        leftSection={<Search />}
        rightSection={
          search && <CloseButton size="sm" aria-label="Clear the search" onClick={() => props.onSearch('')} />
        }
        value={search}
        onChange={(event) => props.onSearch(event.target.value)}
      />
      <Button variant="default" leftSection={<Funnel />} onClick={props.onFilter}>
        Filter
      </Button>
      <span className="spacer" />
      {editable && (
        <>
          <IconButton label="Undo" disabled={!saving.available.undo} onClick={saving.undo}>
            <Undo2 />
          </IconButton>
          <IconButton label="Redo" disabled={!saving.available.redo} onClick={saving.redo}>
            <Redo2 />
          </IconButton>
          <IconButton
            label="Delete selected rows"
            disabled={!props.onDeleteRows}
            onClick={() => props.onDeleteRows?.()}
          >
            <Trash2 />
          </IconButton>
          <Divider orientation="vertical" my={4} />
          <Button variant="default" leftSection={<Plus />} onClick={props.onAddRow}>
            Add row
          </Button>
          <IconButton label="Add column" onClick={() => addColumn(db, name)}>
            <Columns3 />
          </IconButton>
        </>
      )}
      {!view && (
        <IconButton label="Row history" onClick={props.onToggleHistory}>
          <History />
        </IconButton>
      )}
      {!route.asOf && (
        <MoreMenu label="Table options">
          <Menu.Item leftSection={<Columns3 />} disabled={!editable} onClick={() => addColumn(db, name)}>
            Add a column…
          </Menu.Item>
          <Menu.Item leftSection={<Upload />} disabled={!editable} onClick={() => importFile(open, name)}>
            Import into this table…
          </Menu.Item>
          <Menu.Item leftSection={<Download />} onClick={() => exportData(db, { table: name })}>
            Export this table…
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item
            leftSection={<Pencil />}
            disabled={!editable}
            onClick={() => renameTable(db, name, (table) => go({ table }))}
          >
            Rename table…
          </Menu.Item>
          <Menu.Item c="red" leftSection={<Trash2 />} disabled={!editable} onClick={() => dropTable(db, name)}>
            Delete table…
          </Menu.Item>
        </MoreMenu>
      )}
    </div>
  )
}
