import { Anchor, Group, NativeSelect, Text, TextInput } from '@mantine/core'
import { TriangleAlert } from 'lucide-react'
import { useState } from 'react'
import type { Cell, Column, Conflict, EventInfo, RowDiff, TableDiff } from '../../api/types'
import { DesignChange, SomeRows, useDiffValues } from '../../ui/Diff'
import classes from '../../ui/Diff.module.css'
import { count, moment } from '../../ui/words'
import { pickId, touches, type Pick, type Picks } from './choices'

interface Props {
  conflict: Conflict
  diff: TableDiff
  /** Set while values are being chosen cell by cell. */
  picking: { picks: Picks; onPick: (pick: Pick) => void } | undefined
}

function Heading({ title, event, note }: { title: string; event?: EventInfo; note: string }) {
  return (
    <th scope="col">
      {title}
      <Text size="xs" c="dimmed">
        {event ? `${event.authorName}, ${moment(event.at)}` : note}
      </Text>
    </th>
  )
}

function Picker({ pick, onPick }: { pick: Pick; onPick: (pick: Pick) => void }) {
  const nullable = pick.into?.nullable
  const name = pick.column || 'the row'
  return (
    <Group gap={4} grow wrap="nowrap">
      <NativeSelect
        size="xs"
        aria-label={`Value for ${name}`}
        value={pick.side}
        data={[
          { value: 'parked', label: 'Parked' },
          { value: 'current', label: 'Current' },
          ...(pick.column ? [{ value: 'typed', label: 'Other…' }] : []),
        ]}
        onChange={(event) => onPick({ ...pick, side: event.target.value as Pick['side'] })}
      />
      {pick.side === 'typed' && (
        <TextInput
          size="xs"
          aria-label={`Other value for ${name}`}
          placeholder={nullable ? 'No value' : undefined}
          value={pick.value ?? ''}
          onChange={(event) => onPick({ ...pick, value: event.target.value || (nullable ? null : '') })}
        />
      )}
    </Group>
  )
}

function RowComparison({ conflict, diff, picking, row }: Props & { row: RowDiff }) {
  const { columns, show, title } = useDiffValues(diff)
  const [all, setAll] = useState(false)
  const { base, current, changed } = row
  const sides = [base, current, changed]
  const whole = !current || !changed
  const same = (index: number) => new Set(sides.filter((side) => side !== null).map((side) => side[index])).size === 1
  // Where only one side has the row, or none differs, its values are all there is to show.
  const differing = columns.filter(({ index }) => !same(index))
  const shown = all || differing.length === 0 || (picking && conflict.clash.kind !== 'cell') ? columns : differing

  const columnGone = (index: number) =>
    conflict.clash.kind === 'schema' && !columns[index]?.column && base?.[index] !== null

  function picker(column: string, value: Cell, into?: Column) {
    const place = { table: diff.table, key: row.key ?? [], column }
    const pick = picking?.picks.get(pickId(place)) ?? { ...place, side: 'parked', value, into }
    return picking && <Picker pick={pick} onPick={picking.onPick} />
  }

  function cell(side: Cell[] | null, index: number, clashing: boolean) {
    if (!side) return <td className="muted">–</td>
    if (side === current && columnGone(index)) return <td data-tone="removed">Column deleted</td>
    const moved = side !== base && side[index] !== base?.[index]
    return <td data-tone={moved ? (clashing ? 'clash' : 'changed') : undefined}>{show(index, side[index])}</td>
  }

  return (
    <div>
      <table className={classes.table}>
        <caption>{title(row)}</caption>
        <thead>
          <tr>
            <th scope="col" style={{ width: '16%' }}>
              Column
            </th>
            <Heading title="Base" note="Before both changes" />
            <Heading title="Current" event={conflict.settledBy ? undefined : conflict.other} note="In the table now" />
            <Heading title="Parked" event={conflict.event} note="" />
            {picking && <Heading title="Use" note="Your choice" />}
          </tr>
        </thead>
        <tbody>
          {(whole || !base) && (
            <tr>
              <th scope="row">The row</th>
              <td>{base ? 'Exists' : 'Not yet added'}</td>
              {[current, changed].map((side, index) => (
                <td key={index} data-tone={!side === !base ? undefined : side ? 'added' : 'removed'}>
                  {side ? (base ? 'Exists' : 'Added') : base ? 'Deleted' : 'Not yet added'}
                </td>
              ))}
              {picking && <td>{picker('', null)}</td>}
            </tr>
          )}
          {shown.map(({ name, index, column }) => {
            const clashing = row.clashing?.includes(name) ?? false
            return (
              <tr key={name}>
                <th scope="row">
                  {name}{' '}
                  {clashing && (
                    <TriangleAlert
                      role="img"
                      aria-label="clashes"
                      color="var(--mantine-color-yellow-text)"
                      style={{ verticalAlign: -3 }}
                    />
                  )}
                </th>
                {cell(base, index, clashing)}
                {cell(current, index, clashing)}
                {cell(changed, index, clashing)}
                {picking && <td>{touches(row, index) && picker(name, changed?.[index] ?? null, column)}</td>}
              </tr>
            )
          })}
        </tbody>
      </table>
      {shown.length < columns.length && (
        <Anchor component="button" size="xs" mt={4} onClick={() => setAll(true)}>
          Show {count(columns.length - shown.length, 'unchanged column')}
        </Anchor>
      )}
    </div>
  )
}

/** One table's base, current and parked values, side by side. */
export function Comparison(props: Props) {
  const { table, baseSchema, currentSchema, changedSchema } = props.diff
  return (
    <>
      <DesignChange title={`How the design of ${table} has changed since`} from={baseSchema} to={currentSchema} />
      <DesignChange
        title={`What the parked change does to the design of ${table}`}
        from={baseSchema}
        to={changedSchema}
      />
      <SomeRows diff={props.diff}>{(row, index) => <RowComparison key={index} {...props} row={row} />}</SomeRows>
    </>
  )
}
