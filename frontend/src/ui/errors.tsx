import { Alert, Button, EmptyState } from '@mantine/core'
import { notifications } from '@mantine/notifications'
import { CircleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { sentence } from './words'

const textOf = (error: unknown) => (error instanceof Error ? error.message : String(error))

export const messageOf = (error: unknown) => sentence(textOf(error))

export const wasCancelled = (error: unknown) => textOf(error) === 'cancelled'

/** The work does not fit the data as it is now: the engine's ErrRefused. */
export const wasRefused = (error: unknown) => textOf(error).startsWith('nothing was changed')

/** A handler that shows an error until it is dismissed. */
export function report(title: string) {
  return (error: unknown) => {
    if (!wasCancelled(error)) notifications.show({ color: 'red', title, message: messageOf(error), autoClose: false })
  }
}

/** An error in a form, or nothing if there is none. */
export function ErrorNote({ error }: { error: unknown }) {
  if (!error) return null
  return (
    <Alert color="red" icon={<CircleAlert />} p="sm" style={{ overflowWrap: 'anywhere', whiteSpace: 'pre-wrap' }}>
      {messageOf(error)}
    </Alert>
  )
}

/** An error in place of what could not be shown. */
export function Failed({ title, error, onRetry }: { title: string; error: unknown; onRetry: () => unknown }) {
  return (
    <EmptyState
      role="alert"
      m="auto"
      p="xl"
      maw={560}
      icon={<CircleAlert />}
      title={title}
      description={messageOf(error)}
    >
      <Button variant="default" onClick={onRetry}>
        Try again
      </Button>
    </EmptyState>
  )
}

/** Keeps a fault in one screen from blanking the window. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error: unknown }> {
  state: { error: unknown } = { error: null }

  static getDerivedStateFromError(error: unknown) {
    return { error }
  }

  render() {
    if (!this.state.error) return this.props.children
    return <Failed title="This screen failed" error={this.state.error} onRetry={() => this.setState({ error: null })} />
  }
}
