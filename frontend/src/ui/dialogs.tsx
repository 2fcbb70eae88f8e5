import { Button, Group, Stack, Text, TextInput, type ModalProps } from '@mantine/core'
import { modals } from '@mantine/modals'
import { Suspense, useEffect, useState, type ReactNode } from 'react'
import { ErrorNote } from './errors'
import { JobProgress, useJob, Waiting, type Work } from './jobs'

/** Opens a dialog, and gives its content the means to close it. */
export function openDialog(
  title: string,
  content: (close: () => void) => ReactNode,
  options: Pick<Partial<ModalProps>, 'size' | 'onClose'> = {},
) {
  const id: string = modals.open({
    title,
    ...options,
    children: <Suspense fallback={<Waiting />}>{content(() => modals.close(id))}</Suspense>,
  })
}

interface FormProps {
  action: string
  /** What to call closing the dialog, if not Cancel. */
  dismiss?: string
  /** Shown with a progress bar while the work runs. */
  doing?: string
  danger?: boolean
  disabled?: boolean
  onSubmit: Work
  close: () => void
  children: ReactNode
}

/** A dialog's fields and buttons. It closes when the work succeeds, and otherwise keeps what was typed. */
export function DialogForm({
  action,
  dismiss = 'Cancel',
  doing,
  danger,
  disabled,
  onSubmit,
  close,
  children,
}: FormProps) {
  const { job, error, run, cancel } = useJob()
  // Closing the dialog stops its work.
  useEffect(() => cancel, [cancel])
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        if (!disabled) run((started, signal) => onSubmit(started, signal).then(close))
      }}
    >
      <Stack>
        {children}
        <ErrorNote error={error} />
        <Group justify="flex-end" gap="xs">
          {job && doing && <JobProgress job={job} label={doing} />}
          <Button variant="default" onClick={job && doing ? cancel : close} data-autofocus={danger || undefined}>
            {dismiss}
          </Button>
          <Button type="submit" color={danger ? 'red' : undefined} loading={Boolean(job)} disabled={disabled}>
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  )
}

/** Asks before doing something that is hard to take back. */
export function confirm(title: string, body: ReactNode, form: Omit<FormProps, 'close' | 'children'>) {
  openDialog(title, (close) => (
    <DialogForm {...form} close={close}>
      {typeof body === 'string' ? <Text>{body}</Text> : body}
    </DialogForm>
  ))
}

interface Prompt {
  label: string
  hint?: string
  initial?: string
  action: string
  onSubmit: (text: string) => Promise<unknown>
}

function PromptForm({ label, hint, initial = '', action, onSubmit, close }: Prompt & { close: () => void }) {
  const [text, setText] = useState(initial)
  return (
    <DialogForm action={action} disabled={!text.trim()} onSubmit={() => onSubmit(text.trim())} close={close}>
      <TextInput
        data-autofocus
        label={label}
        description={hint}
        value={text}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setText(event.target.value)}
      />
    </DialogForm>
  )
}

/** Asks for one line of text, such as a name. */
export function prompt(title: string, options: Prompt) {
  openDialog(title, (close) => <PromptForm {...options} close={close} />)
}
