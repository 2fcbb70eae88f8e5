import { Button, Stack, Text } from '@mantine/core'
import { useState, type ReactNode } from 'react'
import { useSchema } from '../api/queries'
import type { Cell, List, RowDiff, TableDiff } from '../api/types'
import classes from './Diff.module.css'
import { useDatabase } from './navigation'
import { ColumnValue } from './Value'
import { count } from './words'

const STEP = 10
/** The headings of columns that say what a row is, best first. */
const NAMING = [/name|title/i, /description|item|product/i, /./]

/** Shows a table's values as its columns do, and names its rows. */
export function useDiffValues(diff: TableDiff) {
  const { db } = useDatabase()
  const design = useSchema(db).data?.find(({ name }) => name === diff.table)?.columns ?? []
  const columns = (diff.columns ?? []).map((name, index) => ({
    name,
    index,
    column: design.find((each) => each.name === name),
  }))
  const texts = columns.filter(({ column }) => column?.kind === 'text')
  const naming = NAMING.flatMap((words) => texts.filter(({ name }) => words.test(name)))[0]
  const nameOf = ({ base, current, changed }: RowDiff) =>
    naming && (base ?? current ?? changed)?.[naming.index]?.slice(0, 80)
  return {
    columns,
    nameOf,
    show: (index: number, value: Cell | undefined) => (
      <ColumnValue db={db} table={diff.table} column={columns[index]?.column} value={value} />
    ),
    title: (row: RowDiff) => {
      const name = nameOf(row)
      const id = (diff.keyColumns ?? []).map((column, i) => `${column} ${row.key?.[i] ?? ''}`).join(', ')
      return (
        <>
          {name ? `${name} ` : ''}
          <span className="muted" style={{ fontWeight: 400 }}>
            {name ? 'in' : 'A row of'} {diff.table}
            {id && `, ${id}`}
          </span>
        </>
      )
    },
  }
}

/** A long list of rows, a few at a time. */
export function SomeRows({
  diff,
  children,
}: {
  diff: TableDiff
  children: (row: RowDiff, index: number) => ReactNode
}) {
  const [shown, setShown] = useState(STEP)
  const rows = diff.rows ?? []
  return (
    <>
      {rows.slice(0, shown).map(children)}
      {rows.length > shown ? (
        <Button variant="subtle" style={{ alignSelf: 'start' }} onClick={() => setShown(shown + STEP)}>
          Show more ({count(rows.length - shown, 'row')} left in {diff.table})
        </Button>
      ) : (
        diff.more && <Text c="dimmed">More rows of {diff.table} changed than can be listed here.</Text>
      )}
    </>
  )
}

const linesOf = (statement = '') =>
  statement
    .split('\n')
    .map((line) => line.replace(/,$/, ''))
    .filter(Boolean)

/** The lines of a table's definition that one side removed and added. */
export function DesignChange({ title, from, to }: { title: string; from: string | undefined; to: string | undefined }) {
  const [before, after] = [linesOf(from), linesOf(to)]
  const only = (lines: string[], other: string[], sign: string, tone: string) =>
    lines
      .filter((line) => !other.includes(line))
      .map((line) => (
        <div key={line} data-tone={tone}>
          {sign} {line.trim()}
        </div>
      ))
  if ((from ?? '') === (to ?? '')) return null
  return (
    <div>
      <Text fw={600} mb={6}>
        {title}
      </Text>
      <div className={classes.code}>
        {only(before, after, '−', 'removed')}
        {only(after, before, '+', 'added')}
      </div>
    </div>
  )
}

function TableChange({ diff }: { diff: TableDiff }) {
  const { columns, show, title } = useDiffValues(diff)
  const { table, baseSchema, changedSchema } = diff
  const what = !baseSchema ? `New table ${table}` : changedSchema ? `The design of ${table}` : `Deleted table ${table}`
  return (
    <>
      <DesignChange title={what} from={baseSchema} to={changedSchema} />
      <SomeRows diff={diff}>
        {(row, position) => {
          const { base, changed } = row
          const differing = columns.filter(({ index }) => (base?.[index] ?? null) !== (changed?.[index] ?? null))
          return (
            <table key={position} className={classes.table}>
              <caption>{title(row)}</caption>
              <thead>
                <tr>
                  <th scope="col">Column</th>
                  {base && <th scope="col">{changed ? 'Before' : 'Deleted'}</th>}
                  {changed && <th scope="col">{base ? 'After' : 'Added'}</th>}
                </tr>
              </thead>
              <tbody>
                {differing.map(({ name, index }) => (
                  <tr key={name}>
                    <th scope="row">{name}</th>
                    {base && <td data-tone="removed">{show(index, base[index])}</td>}
                    {changed && <td data-tone="added">{show(index, changed[index])}</td>}
                  </tr>
                ))}
              </tbody>
            </table>
          )
        }}
      </SomeRows>
    </>
  )
}

/** What a change does, row by row. */
export function Diff({ tables, nothing }: { tables: List<TableDiff>; nothing: string }) {
  if (!tables?.length) return <Text c="dimmed">{nothing}</Text>
  return (
    <Stack gap="sm">
      {tables.map((diff) => (
        <TableChange key={diff.table} diff={diff} />
      ))}
    </Stack>
  )
}

/** The SQL of a change, folded away. */
export function Statements({ statements }: { statements: List<string> }) {
  if (!statements?.length) return null
  return (
    <details>
      <summary className="muted" style={{ cursor: 'pointer', marginBottom: 6 }}>
        The SQL that ran
      </summary>
      <pre className={classes.code}>{statements.join(';\n')}</pre>
    </details>
  )
}
