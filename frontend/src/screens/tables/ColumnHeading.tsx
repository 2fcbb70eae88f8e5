import { Menu, UnstyledButton } from '@mantine/core'
import { ArrowDown, ArrowUp, Funnel, KeyRound, Pencil, Trash2, X } from 'lucide-react'
import type { Column, Sort, Table } from '../../api/types'
import classes from '../../grid/Grid.module.css'
import { KINDS } from '../../grid/kinds'
import { changeColumn, dropColumn } from './design'

interface Props {
  db: string
  table: Table
  column: Column
  sort: Sort | undefined
  editable: boolean
  onSort: (sort: Sort | undefined) => void
  onFilter: () => void
}

export function ColumnHeading({ db, table, column, sort, editable, onSort, onFilter }: Props) {
  const isKey = table.key.includes(column.name)
  const Arrow = sort?.descending ? ArrowDown : ArrowUp
  const Icon = isKey ? KeyRound : KINDS[column.kind].icon
  return (
    <Menu position="bottom-start" offset={2}>
      <Menu.Target>
        <UnstyledButton className={classes.title} title={column.name}>
          {sort ? <Arrow color="var(--accent)" strokeWidth={3} /> : <Icon />}
          <span className="clip">{column.name}</span>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {KINDS[column.kind].label}
          {isKey && ', key'}
          {column.generated && ', computed'}
        </Menu.Label>
        <Menu.Item leftSection={<ArrowUp />} onClick={() => onSort({ column: column.name, descending: false })}>
          Sort lowest first
        </Menu.Item>
        <Menu.Item leftSection={<ArrowDown />} onClick={() => onSort({ column: column.name, descending: true })}>
          Sort highest first
        </Menu.Item>
        {sort && (
          <Menu.Item leftSection={<X />} onClick={() => onSort(undefined)}>
            Stop sorting
          </Menu.Item>
        )}
        <Menu.Item leftSection={<Funnel />} onClick={onFilter}>
          Filter by this column
        </Menu.Item>
        {editable && (
          <>
            <Menu.Divider />
            <Menu.Item leftSection={<Pencil />} onClick={() => changeColumn(db, table.name, column)}>
              Change column…
            </Menu.Item>
            <Menu.Item
              c="red"
              disabled={isKey}
              leftSection={<Trash2 />}
              onClick={() => dropColumn(db, table.name, column.name)}
            >
              Delete column…
            </Menu.Item>
          </>
        )}
      </Menu.Dropdown>
    </Menu>
  )
}
