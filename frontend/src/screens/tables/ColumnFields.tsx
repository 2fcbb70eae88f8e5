import { Checkbox, Group, NativeSelect, NumberInput, Stack, TagsInput, TextInput } from '@mantine/core'
import { useSchema } from '../../api/queries'
import type { ColumnDesign, ColumnKind } from '../../api/types'
import { KINDS } from '../../grid/kinds'

export const blankColumn = (name = ''): ColumnDesign => ({
  name,
  kind: 'text',
  required: false,
  unique: false,
  default: null,
  scale: 2,
  choices: [],
  linkTable: '',
})

export const isDesigned = ({ name, kind, choices, linkTable }: ColumnDesign) =>
  name.trim() !== '' && (kind !== 'choice' || choices.length > 0) && (kind !== 'link' || linkTable !== '')

interface Props {
  db: string
  design: ColumnDesign
  onChange: (design: ColumnDesign) => void
}

/** A column's name and type, and what that type needs to know. */
export function ColumnFields({ db, design, onChange, autoFocus }: Props & { autoFocus?: boolean }) {
  const tables = useSchema(db).data?.filter(({ view, key }) => !view && key.length === 1) ?? []
  const kinds = Object.entries(KINDS).filter(([kind]) => kind !== 'other' || design.kind === 'other')
  return (
    <Group gap="xs" grow align="flex-start" flex={1}>
      <TextInput
        data-autofocus={autoFocus}
        autoFocus={autoFocus}
        label="Column name"
        value={design.name}
        onChange={(event) => onChange({ ...design, name: event.target.value })}
      />
      <NativeSelect
        label="Holds"
        data={kinds.map(([value, { label }]) => ({ value, label }))}
        value={design.kind}
        onChange={(event) => {
          const kind = event.target.value as ColumnKind
          onChange({ ...design, kind, scale: kind === 'decimal' ? design.scale || 2 : design.scale })
        }}
      />
      {design.kind === 'decimal' && (
        <NumberInput
          label="Digits after the point"
          hideControls
          min={0}
          allowDecimal={false}
          value={design.scale}
          onChange={(scale) => onChange({ ...design, scale: Number(scale) })}
        />
      )}
      {design.kind === 'choice' && (
        <TagsInput
          label="Choices"
          placeholder="Type, then Enter"
          value={design.choices}
          onChange={(choices) => onChange({ ...design, choices })}
        />
      )}
      {design.kind === 'link' && (
        <NativeSelect
          label="Table"
          data={[{ value: '', label: 'Choose…' }, ...tables.map(({ name }) => ({ value: name, label: name }))]}
          value={design.linkTable}
          onChange={(event) => onChange({ ...design, linkTable: event.target.value })}
        />
      )}
    </Group>
  )
}

/** The rules that a column's values keep to. */
export function ColumnRules({ design, onChange }: Omit<Props, 'db'>) {
  return (
    <Stack gap="sm">
      <TextInput
        label="Starting value"
        description="What a new row gets if the cell is left empty."
        value={design.default ?? ''}
        onChange={(event) => onChange({ ...design, default: event.target.value || null })}
      />
      <Checkbox
        label="Every row must have a value"
        checked={design.required}
        onChange={(event) => onChange({ ...design, required: event.target.checked })}
      />
      <Checkbox
        label="No two rows may have the same value"
        checked={design.unique}
        onChange={(event) => onChange({ ...design, unique: event.target.checked })}
      />
    </Stack>
  )
}
