import { Button, EmptyState, NativeSelect, SegmentedControl, Text } from '@mantine/core'
import { CircleCheck, Download } from 'lucide-react'
import { lazy, Suspense, useState } from 'react'
import type { StatementResult } from '../../api/types'
import { count } from '../../ui/words'
import { exportData } from '../transfer/actions'
import { ResultGrid } from './ResultGrid'

const ResultChart = lazy(() => import('./ResultChart'))

/** What a run's statements gave, one at a time. */
export function Results({ db, run, results }: { db: string; run: string; results: StatementResult[] }) {
  const lastWithRows = results.findLastIndex(({ columns }) => columns.length > 0)
  const [index, setIndex] = useState(lastWithRows < 0 ? results.length - 1 : lastWithRows)
  const [shape, setShape] = useState('table')
  const result = results[index]
  if (!result) return null
  const hasRows = result.columns.length > 0
  const outcome = hasRows ? count(result.total, 'row') : `${count(result.affected, 'row')} changed`
  return (
    <>
      <div className="toolbar">
        {results.length > 1 && (
          <NativeSelect
            size="xs"
            maw={360}
            aria-label="Statement"
            data={results.map(({ statement }, i) => ({
              value: String(i),
              label: `${i + 1}. ${statement.slice(0, 60)}`,
            }))}
            value={index}
            onChange={(event) => setIndex(Number(event.target.value))}
          />
        )}
        <Text role="status" c="dimmed">
          {result.truncated ? `The first ${outcome}; export for all` : outcome} ·{' '}
          {Math.round(result.milliseconds).toLocaleString('en')} ms
        </Text>
        <span className="spacer" />
        {hasRows && (
          <>
            <SegmentedControl
              size="xs"
              aria-label="Show as"
              value={shape}
              onChange={setShape}
              data={[
                { value: 'table', label: 'Table' },
                { value: 'chart', label: 'Chart' },
              ]}
            />
            <Button variant="default" leftSection={<Download />} onClick={() => exportData(db, { result: index })}>
              Export…
            </Button>
          </>
        )}
      </div>
      {!hasRows ? (
        <EmptyState m="auto" icon={<CircleCheck />} title={`${count(results.length, 'statement')} ran`} />
      ) : shape === 'chart' ? (
        <Suspense>
          <ResultChart key={index} result={result} />
        </Suspense>
      ) : (
        <ResultGrid key={index} {...{ db, run, index, result }} />
      )}
    </>
  )
}
