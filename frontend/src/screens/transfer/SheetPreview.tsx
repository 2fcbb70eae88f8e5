import { Checkbox, Group, NativeSelect, NumberInput, Stack, Table, Text, TextInput } from '@mantine/core'
import type { ColumnOptions, TableOptions, TablePreview } from '../../api/types'
import { override, typeChoices } from './options'

const NO_HEADER = -1
const SAMPLE_ROWS = 5

interface Props {
  sheet: TablePreview
  options: TableOptions | undefined
  /** The rows go into a table that is already there, which keeps its own types and key. */
  existing: boolean
  onChange: (change: Omit<TableOptions, 'source'>) => void
}

/** One sheet's first rows as they would be stored, under the choices that can be changed. */
export function SheetPreview({ sheet, options, existing, onChange }: Props) {
  const chosen = (source: string) => options?.columns?.find((column) => column.source === source)
  const changeColumn = (change: ColumnOptions) => onChange({ columns: override(options?.columns, change) })
  const key = options?.generateKey
    ? []
    : (options?.key ?? sheet.columns.filter((column) => column.key).map(({ source }) => source))
  const headerLine = options?.headerLine ?? sheet.headerLine

  return (
    <Stack gap="xs" flex={1} miw={0}>
      <Group align="flex-end" gap="sm">
        <TextInput
          size="xs"
          label="Table name"
          value={options?.name ?? sheet.name}
          onChange={(event) => onChange({ name: event.target.value })}
        />
        {!existing && (
          <NativeSelect
            size="xs"
            label="What tells rows apart"
            data={[
              { value: '[]', label: 'A new id column' },
              ...(key.length > 1 ? [{ value: JSON.stringify(key), label: key.join(' and ') }] : []),
              ...sheet.columns.map(({ source, name }) => ({ value: JSON.stringify([source]), label: name })),
            ]}
            value={JSON.stringify(key)}
            onChange={(event) => {
              const picked = JSON.parse(event.target.value) as string[]
              onChange({ key: picked, generateKey: picked.length === 0 })
            }}
          />
        )}
        {sheet.headerLine !== 0 && (
          <>
            <NumberInput
              size="xs"
              w={130}
              label="Headings are in row"
              hideControls
              min={1}
              allowDecimal={false}
              allowNegative={false}
              disabled={headerLine === NO_HEADER}
              value={headerLine > 0 ? headerLine : ''}
              onChange={(line) => onChange({ headerLine: Number(line), columns: undefined, key: undefined })}
            />
            <Checkbox
              size="xs"
              mb={7}
              label="No headings"
              checked={headerLine === NO_HEADER}
              onChange={(event) =>
                onChange({
                  headerLine: event.target.checked ? NO_HEADER : undefined,
                  columns: undefined,
                  key: undefined,
                })
              }
            />
          </>
        )}
      </Group>
      <div style={{ overflowX: 'auto' }}>
        <Table
          aria-label={`First rows of ${sheet.source}`}
          withTableBorder
          withColumnBorders
          layout="fixed"
          verticalSpacing={4}
          w={sheet.columns.length * 172}
        >
          <Table.Thead bg="var(--surface-sunken)">
            <Table.Tr>
              {sheet.columns.map(({ source, ...column }) => {
                const { name, type, skip } = { ...column, ...chosen(source) }
                return (
                  <Table.Th key={source} scope="col" fw={400} py={8}>
                    <Stack gap={4}>
                      <Checkbox
                        size="xs"
                        label={source}
                        checked={!skip}
                        onChange={() => changeColumn({ source, skip: !skip })}
                        classNames={{ label: 'clip', labelWrapper: 'clip' }}
                      />
                      <TextInput
                        size="xs"
                        aria-label={`Name for ${source}`}
                        disabled={skip}
                        value={name}
                        onChange={(event) => changeColumn({ source, name: event.target.value })}
                      />
                      {!existing && (
                        <NativeSelect
                          size="xs"
                          aria-label={`Type of ${source}`}
                          title={type}
                          disabled={skip}
                          data={typeChoices(type)}
                          value={type}
                          onChange={(event) => changeColumn({ source, type: event.target.value })}
                        />
                      )}
                    </Stack>
                  </Table.Th>
                )
              })}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            {sheet.sample.slice(0, SAMPLE_ROWS).map((row, y) => (
              <Table.Tr key={y}>
                {row.map((cell, x) => (
                  <Table.Td key={x} className="clip" c={cell === null || sheet.columns[x]?.skip ? 'dimmed' : undefined}>
                    {cell ?? '–'}
                  </Table.Td>
                ))}
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </div>
      {existing && <Text c="dimmed">{sheet.name} is already there. Columns are matched by name.</Text>}
    </Stack>
  )
}
