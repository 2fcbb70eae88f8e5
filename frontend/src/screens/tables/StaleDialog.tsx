import { Table as Layout, Text } from '@mantine/core'
import type { Edit, StaleCell, Table } from '../../api/types'
import { DialogForm, openDialog } from '../../ui/dialogs'
import { ColumnValue } from '../../ui/Value'
import { count } from '../../ui/words'
import { cellId, rowId } from './rows'

const SHOWN = 8

interface Props {
  db: string
  table: Table
  edits: Edit[]
  stale: StaleCell[]
  force: () => Promise<void>
}

function StaleForm({ db, table, edits, stale, force, close }: Props & { close: () => void }) {
  const mine = new Map(edits.map(({ key = [], column = '', value }) => [cellId(rowId(key), column), value]))
  const gone = stale.some(({ deleted }) => deleted)
  return (
    <DialogForm
      action="Save mine"
      dismiss={gone ? 'Discard mine' : 'Keep theirs'}
      danger
      disabled={gone}
      onSubmit={force}
      close={close}
    >
      {/* The person is still typing, so no button may have the focus. */}
      <Text data-autofocus tabIndex={-1} style={{ outline: 'none' }}>
        {gone
          ? 'Someone deleted a row that you were changing, so nothing was saved.'
          : `Someone changed ${count(stale.length, 'cell')} that you were changing. Nothing is saved yet.`}
      </Text>
      <Layout withTableBorder layout="fixed" style={{ overflowWrap: 'anywhere' }}>
        <Layout.Thead>
          <Layout.Tr>
            {['Column', 'You saw', 'It is now', 'Yours'].map((heading) => (
              <Layout.Th key={heading}>{heading}</Layout.Th>
            ))}
          </Layout.Tr>
        </Layout.Thead>
        <Layout.Tbody>
          {stale.slice(0, SHOWN).map((cell, index) => {
            const place = { db, table: table.name, column: table.columns.find(({ name }) => name === cell.column) }
            return (
              <Layout.Tr key={index}>
                <Layout.Td>{cell.column}</Layout.Td>
                <Layout.Td>
                  <ColumnValue {...place} value={cell.expected} />
                </Layout.Td>
                <Layout.Td>
                  {cell.deleted ? <i>row deleted</i> : <ColumnValue {...place} value={cell.current} />}
                </Layout.Td>
                <Layout.Td>
                  <ColumnValue {...place} value={mine.get(cellId(rowId(cell.key), cell.column))} />
                </Layout.Td>
              </Layout.Tr>
            )
          })}
        </Layout.Tbody>
      </Layout>
      {stale.length > SHOWN && <Text c="dimmed">And {count(stale.length - SHOWN, 'more cell')}.</Text>}
    </DialogForm>
  )
}

/** Asks before saving over values that have changed since the person saw them. */
export function askAboutStale(props: Props) {
  openDialog('This changed while you were editing', (close) => <StaleForm {...props} close={close} />, { size: 'lg' })
}
