import { Group, NativeSelect, Stack, Text, TextInput } from '@mantine/core'
import { X } from 'lucide-react'
import type { Column, Filter, FilterOp } from '../../api/types'
import { IconButton } from '../../ui/buttons'

const OPERATORS: { value: FilterOp; label: string }[] = [
  { value: 'contains', label: 'contains' },
  { value: 'starts', label: 'starts with' },
  { value: '=', label: 'is' },
  { value: '!=', label: 'is not' },
  { value: '<', label: 'is less than' },
  { value: '<=', label: 'is at most' },
  { value: '>', label: 'is more than' },
  { value: '>=', label: 'is at least' },
  { value: 'empty', label: 'is empty' },
  { value: 'filled', label: 'is not empty' },
]

const needsValue = ({ op }: Filter) => op !== 'empty' && op !== 'filled'

export const isComplete = (filter: Filter) => !needsValue(filter) || filter.value !== ''

export const filterFor = ({ name, kind }: Column): Filter => ({
  column: name,
  op: kind === 'text' || kind === 'link' || kind === 'choice' ? 'contains' : '=',
  value: '',
})

const EXAMPLES: Partial<Record<Column['kind'], string>> = {
  date: '2025-12-31',
  datetime: '2025-12-31 14:30',
  boolean: '1 for yes, 0 for no',
}

interface Props {
  columns: Column[]
  filters: Filter[]
  onChange: (filters: Filter[]) => void
}

export function FilterBar({ columns, filters, onChange }: Props) {
  if (filters.length === 0) return null
  return (
    <Stack gap={6} px={12} py={8} bg="var(--surface-sunken)" style={{ borderBottom: '1px solid var(--line)' }}>
      {filters.map((filter, index) => {
        const change = (part: Partial<Filter>) => onChange(filters.with(index, { ...filter, ...part }))
        const kind = columns.find(({ name }) => name === filter.column)?.kind ?? 'text'
        return (
          <Group key={index} gap={6} role="group" aria-label={`Filter ${index + 1}`}>
            <Text c="dimmed" w={84}>
              {index === 0 ? 'Rows where' : 'and'}
            </Text>
            <NativeSelect
              size="xs"
              w={170}
              aria-label="Column"
              data={columns.map(({ name }) => name)}
              value={filter.column}
              onChange={(event) => change({ column: event.target.value })}
            />
            <NativeSelect
              size="xs"
              aria-label="Condition"
              data={OPERATORS}
              value={filter.op}
              onChange={(event) => change({ op: event.target.value as FilterOp })}
            />
            {needsValue(filter) && (
              <TextInput
                autoFocus
                size="xs"
                aria-label="Value"
                placeholder={EXAMPLES[kind]}
                value={filter.value}
                onChange={(event) => change({ value: event.target.value })}
              />
            )}
            <IconButton label="Remove this filter" onClick={() => onChange(filters.toSpliced(index, 1))}>
              <X />
            </IconButton>
          </Group>
        )
      })}
    </Stack>
  )
}
