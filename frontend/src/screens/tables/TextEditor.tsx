import { Button, Group, Text } from '@mantine/core'
import { lazy, Suspense, useRef, useState } from 'react'
import { isNumeric } from '../../grid/kinds'
import { messageOf } from '../../ui/errors'
import { EditorFrame, exitFor, focusAtEnd, type EditorProps } from './editorParts'
import classes from './Tables.module.css'
import { reportUnsaved, type Entry, type Exit } from './useEditing'
import { parseValue } from './values'

const Calendar = lazy(() => import('./Calendar'))

const MODES = [
  { prefix: '', label: 'Set' },
  { prefix: '+', label: 'Add' },
  { prefix: '--', label: 'Take away' },
] as const

const ARROWS: Partial<Record<string, Exit>> = { ArrowUp: 'up', ArrowDown: 'down' }

/** Edits text, numbers, dates and whatever else is typed. */
export function TextEditor({ editing, warning, onFinish }: EditorProps) {
  const { column, cell, typed, row } = editing
  const [text, setText] = useState(typed ?? cell.value ?? '')
  const [problem, setProblem] = useState<string>()
  const ended = useRef(false)
  const byAmount = isNumeric(column.kind) && row !== undefined
  const mode = (byAmount && MODES.findLast(({ prefix }) => text.startsWith(prefix))) || MODES[0]
  const entered = text.slice(mode.prefix.length)

  function entry(from: string): Entry | undefined {
    if (from === (cell.value ?? '')) return undefined
    if (!mode.prefix) return { value: parseValue(column, from) }
    if (entered.trim() === '') return undefined
    const amount = parseValue(column, entered) ?? '0'
    return { amount: mode.prefix === '+' ? amount : `-${amount}`.replace('--', '') }
  }

  function finish(exit: Exit, from: string | undefined) {
    if (ended.current) return
    let result: Entry | undefined
    try {
      result = from === undefined ? undefined : entry(from)
    } catch (error) {
      if (exit !== 'none') {
        setProblem(messageOf(error))
        return
      }
      reportUnsaved(column.name, text, error)
    }
    ended.current = true
    onFinish(result, exit)
  }

  const amountHelp = byAmount && (
    <div>
      <Group gap={4}>
        {MODES.map(({ prefix, label }) => (
          <Button
            key={label}
            size="compact-sm"
            tabIndex={-1}
            variant={prefix === mode.prefix ? 'light' : 'subtle'}
            aria-pressed={prefix === mode.prefix}
            onClick={() => setText(prefix + (text === cell.value ? '' : entered))}
          >
            {label}
          </Button>
        ))}
      </Group>
      <Text size="xs" c="dimmed" px={4} mt={4} w={230}>
        {mode.prefix ? `It was ${cell.value ?? 'empty'}. ` : 'Type +5 to add 5, or --5 to take 5 away. '}
        Amounts from different devices add up.
      </Text>
    </div>
  )
  const dateHelp = (column.kind === 'date' || column.kind === 'datetime') && (
    <Suspense>
      <Calendar
        text={cell.value ?? ''}
        onPick={(day) =>
          column.kind === 'date' ? finish('stay', day) : setText(`${day} ${text.split(' ')[1] ?? '00:00'}`)
        }
      />
    </Suspense>
  )

  return (
    <EditorFrame wide={entered.length > 24} problem={problem} warning={warning} help={amountHelp || dateHelp}>
      {mode.prefix && <span className={classes.mode}>{mode.label}</span>}
      <textarea
        ref={focusAtEnd}
        aria-label={`Edit ${column.name}`}
        aria-invalid={Boolean(problem)}
        className={classes.input}
        rows={Math.min(8, Math.max(entered.split('\n').length, Math.ceil(entered.length / 30)))}
        spellCheck={false}
        value={entered}
        onChange={(event) => {
          setText(mode.prefix + event.target.value)
          setProblem(undefined)
        }}
        onKeyDown={(event) => {
          if (event.key === 'Backspace' && entered === '') setText('')
          // As in a spreadsheet, an arrow ends an edit that was begun by typing.
          const leavesByArrow = typed !== undefined && !text.includes('\n') && !event.nativeEvent.isComposing
          const exit = (leavesByArrow && ARROWS[event.key]) || exitFor(event)
          if (!exit) return
          event.preventDefault()
          finish(exit, event.key === 'Escape' ? undefined : text)
        }}
        // Switching to another window is not the end of the edit.
        onBlur={() => document.hasFocus() && finish('none', text)}
      />
    </EditorFrame>
  )
}
