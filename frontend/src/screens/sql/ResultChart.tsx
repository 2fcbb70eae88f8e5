import { EmptyState, Group, NativeSelect, Text, useComputedColorScheme, useMantineTheme } from '@mantine/core'
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
} from 'chart.js'
import { ChartColumn } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { StatementResult } from '../../api/types'
import { isNumeric } from '../../grid/kinds'

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
)

export default function ResultChart({ result }: { result: StatementResult }) {
  const all = result.columns.map(({ name, kind }, index) => ({ value: String(index), label: name, kind }))
  const numeric = all.filter(({ kind }) => isNumeric(kind))
  const [type, setType] = useState<'bar' | 'line'>('bar')
  const [x, setX] = useState(Number(all.find(({ kind }) => !isNumeric(kind))?.value ?? 0))
  const [y, setY] = useState(Number(numeric.at(-1)?.value ?? 0))
  const canvas = useRef<HTMLCanvasElement>(null)
  const theme = useMantineTheme()
  const scheme = useComputedColorScheme()

  useEffect(() => {
    if (!canvas.current) return
    const { blue, dark, gray } = theme.colors
    const [accent, color, line] = scheme === 'dark' ? [blue[5], dark[2], dark[5]] : [blue[6], gray[7], gray[2]]
    const axis = { ticks: { color, font: { family: theme.fontFamily } }, grid: { color: line } }
    const values = result.rows.map((row) => (row[y] === null ? null : Number(row[y])))
    const chart = new Chart(canvas.current, {
      type,
      data: {
        labels: result.rows.map((row) => row[x]?.slice(0, 40) ?? 'NULL'),
        datasets: [{ data: values, backgroundColor: accent, borderColor: accent }],
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        scales: { x: { ...axis, grid: { display: false } }, y: axis },
      },
    })
    return () => chart.destroy()
  }, [result, type, x, y, scheme, theme])

  if (numeric.length === 0)
    return <EmptyState m="auto" icon={<ChartColumn />} title="A chart needs a column of numbers" />
  const options = (columns: typeof all) => columns.map(({ value, label }) => ({ value, label }))
  return (
    <div className="pane">
      <Group gap="xs" px={12} pt={8}>
        <NativeSelect
          size="xs"
          aria-label="Kind of chart"
          data={[
            { value: 'bar', label: 'Bars' },
            { value: 'line', label: 'Line' },
          ]}
          value={type}
          onChange={(event) => setType(event.target.value === 'line' ? 'line' : 'bar')}
        />
        <Text c="dimmed">of</Text>
        <NativeSelect
          size="xs"
          aria-label="Values"
          data={options(numeric)}
          value={y}
          onChange={(event) => setY(Number(event.target.value))}
        />
        <Text c="dimmed">by</Text>
        <NativeSelect
          size="xs"
          aria-label="Labels"
          data={options(all)}
          value={x}
          onChange={(event) => setX(Number(event.target.value))}
        />
        {result.total > result.rows.length && (
          <Text c="dimmed">Only the first {result.rows.length} rows are drawn.</Text>
        )}
      </Group>
      <div style={{ position: 'relative', flex: 1, minHeight: 0, margin: 12 }}>
        <canvas ref={canvas} role="img" aria-label={`Chart of ${all[y]?.label ?? ''} by ${all[x]?.label ?? ''}`} />
      </div>
    </div>
  )
}
