import { Button, Group, Loader, Progress as Bar, Stack, Text } from '@mantine/core'
import { useTimeout } from '@mantine/hooks'
import { notifications } from '@mantine/notifications'
import { useCallback, useState } from 'react'
import { backend, jobFor, newJob } from '../api/backend'
import type { JobID, Progress } from '../api/types'
import { usePushed } from '../api/usePushed'
import { report, wasCancelled } from './errors'

/** Work that ends sooner shows no progress, which would only flicker. */
const PATIENCE_MS = 500

/** A job's stage and progress. */
export function JobProgress({ job, label }: { job: JobID; label: string }) {
  const [progress, setProgress] = useState<Progress>()
  usePushed('progress', (event) => {
    if (event.job === job) setProgress(event)
  })
  const percent = progress?.total ? Math.min(100, Math.floor((100 * progress.done) / progress.total)) : undefined
  return (
    <Stack gap={4} flex={1} miw={160}>
      <Group justify="space-between" wrap="nowrap">
        <Text role="status">{progress?.stage || label}…</Text>
        {percent !== undefined && <Text c="dimmed">{percent}%</Text>}
      </Group>
      <Bar aria-label={label} value={percent ?? 100} animated={percent === undefined} />
    </Stack>
  )
}

/** Runs work that has no dialog of its own. If it is slow, its progress shows in a corner. */
export async function withProgress<T>(label: string, work: (job: JobID) => Promise<T>): Promise<T> {
  const job = newJob()
  const message = (
    <Group wrap="nowrap">
      <JobProgress job={job} label={label} />
      <Button variant="default" onClick={() => void backend.Cancel(job)}>
        Cancel
      </Button>
    </Group>
  )
  const show = () => notifications.show({ id: job, message, autoClose: false, withCloseButton: false })
  const timer = setTimeout(show, PATIENCE_MS)
  try {
    return await work(job)
  } finally {
    clearTimeout(timer)
    notifications.hide(job)
  }
}

/** As `withProgress`, with an error shown under the title `failure`. */
export function runJob(label: string, failure: string, work: (job: JobID) => Promise<unknown>) {
  withProgress(label, work).catch(report(failure))
}

/** Work under a job's id. The signal is for work of several calls, which must stop between them. */
export type Work = (job: JobID, signal: AbortSignal) => Promise<unknown>

/** Runs a form's or a screen's work, one job at a time. */
export function useJob() {
  const [running, setRunning] = useState<{ job: JobID; control: AbortController }>()
  const [error, setError] = useState<unknown>()

  function run(work: Work) {
    if (running) return
    const control = new AbortController()
    const job = jobFor(control.signal)
    setRunning({ job, control })
    setError(undefined)
    work(job, control.signal)
      .catch((failure: unknown) => setError(wasCancelled(failure) ? undefined : failure))
      .finally(() => setRunning(undefined))
  }

  const cancel = useCallback(() => running?.control.abort(), [running])
  return { job: running?.job, error, run, cancel, clearError: () => setError(undefined) }
}

/** A spinner for what is slow to load. */
export function Waiting({
  label = 'Loading',
  inline,
  onCancel,
}: {
  label?: string
  inline?: boolean
  onCancel?: () => void
}) {
  const [slow, setSlow] = useState(false)
  useTimeout(() => setSlow(true), PATIENCE_MS, { autoInvoke: true })
  if (!slow) return null
  return (
    <Group m={inline ? 0 : 'auto'} p={inline ? 0 : 'md'} gap="xs" role="status">
      <Loader size="xs" />
      <Text c="dimmed">{label}…</Text>
      {onCancel && (
        <Button variant="default" onClick={onCancel}>
          Cancel
        </Button>
      )}
    </Group>
  )
}

/** Says that something worked. */
export function tell(message: string) {
  notifications.show({ color: 'green', message, role: 'status' })
}
