import { Popover, Stack, Text } from '@mantine/core'
import type { KeyboardEvent, ReactNode } from 'react'
import classes from './Tables.module.css'
import type { Editing, Entry, Exit } from './useEditing'

export interface EditorProps {
  db: string
  table: string
  editing: Editing
  /** Says what someone else has done to the row since typing began. */
  warning: string | undefined
  onFinish: (entry: Entry | undefined, exit: Exit) => void
}

/** The way in which a key ends an edit, if it does. */
export function exitFor(event: KeyboardEvent): Exit | undefined {
  if (event.nativeEvent.isComposing) return undefined
  if (event.key === 'Tab') return event.shiftKey ? 'previous' : 'next'
  if (event.key === 'Escape') return 'stay'
  return event.key === 'Enter' && !event.shiftKey ? 'down' : undefined
}

export function focusAtEnd(input: HTMLInputElement | HTMLTextAreaElement | null) {
  input?.focus({ preventScroll: true })
  input?.setSelectionRange(input.value.length, input.value.length)
}

interface FrameProps {
  wide: boolean
  problem: string | undefined
  warning: string | undefined
  help: ReactNode
  children: ReactNode
}

/** The box over the cell, with its help underneath. */
export function EditorFrame({ wide, problem, warning, help, children }: FrameProps) {
  const opened = Boolean(problem ?? warning ?? help)
  return (
    <Popover opened={opened} position="bottom-start" offset={4} withRoles={false} transitionProps={{ duration: 0 }}>
      <Popover.Target>
        <div className={classes.box} data-wide={wide}>
          {children}
        </div>
      </Popover.Target>
      {/* Clicking the help must not take the focus, which would end the edit. */}
      <Popover.Dropdown p={6} maw={360} onMouseDown={(event) => event.preventDefault()}>
        <Stack gap={6}>
          {problem && (
            <Text role="alert" c="red" px={4}>
              {problem}
            </Text>
          )}
          {warning && (
            <Text role="alert" c="yellow" px={4} lineClamp={3}>
              {warning}
            </Text>
          )}
          {help}
        </Stack>
      </Popover.Dropdown>
    </Popover>
  )
}
