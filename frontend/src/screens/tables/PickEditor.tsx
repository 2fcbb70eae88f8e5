import { Text } from '@mantine/core'
import { keepPreviousData, useQuery, useQueryClient } from '@tanstack/react-query'
import { useId, useRef, useState } from 'react'
import { backend } from '../../api/backend'
import { dataKey } from '../../api/queries'
import type { Choice } from '../../api/types'
import { messageOf } from '../../ui/errors'
import { scrollIntoView } from '../../ui/scrollIntoView'
import { EditorFrame, exitFor, focusAtEnd, type EditorProps } from './editorParts'
import classes from './Tables.module.css'
import type { Exit } from './useEditing'

/** Picks a value from a column's list, or a row of the table that it links to. */
export function PickEditor({ db, table, editing: { column, cell, typed }, warning, onFinish }: EditorProps) {
  const id = useId()
  const client = useQueryClient()
  const [search, setSearch] = useState(typed?.trim() ?? '')
  const [moved, setMoved] = useState<number>()
  const ended = useRef(false)
  const query = {
    queryKey: dataKey(db, 'choices', table, column.name, search),
    queryFn: async (): Promise<Choice[]> =>
      column.kind === 'link'
        ? backend.Choices(db, table, column.name, search)
        : column.design.choices
            .filter((value) => value.toLowerCase().includes(search.toLowerCase()))
            // The shortest match is the one meant: "open" before "reopened".
            .toSorted((a, b) => (search ? a.length - b.length : 0))
            .map((value) => ({ value, label: value })),
  }
  const { data: choices = [], error, isFetching } = useQuery({ ...query, placeholderData: keepPreviousData })
  const active = moved ?? (search ? 0 : choices.findIndex(({ value }) => value === cell.value))

  function finish(choice: Choice | undefined, exit: Exit) {
    if (ended.current) return
    ended.current = true
    onFinish(choice, exit)
  }

  function accept(exit: Exit) {
    const pick = (from: Choice[]) => (from[active] || !search ? finish(from[active], exit) : undefined)
    // The list in view may still be that of the letters before. A failure shows in the list.
    if (isFetching && search) client.query(query).then(pick, () => undefined)
    else pick(choices)
  }

  const list = (
    <div
      id={id}
      role="listbox"
      aria-label={column.name}
      tabIndex={0}
      style={{ minWidth: 228, maxHeight: 240, overflow: 'auto' }}
    >
      {choices.map((choice, index) => (
        <div
          key={choice.value}
          id={`${id}-${index}`}
          ref={index === active ? scrollIntoView : undefined}
          role="option"
          aria-selected={index === active}
          className={classes.option}
          onClick={() => finish(choice, 'stay')}
        >
          <span className="clip">{choice.label}</span>
          {choice.label !== choice.value && <span className="clip muted">{choice.value}</span>}
        </div>
      ))}
    </div>
  )
  const nothing = (
    <Text c="dimmed" px={4}>
      {isFetching ? 'Looking…' : `Nothing matches${column.kind === 'link' ? ` in ${column.design.linkTable}` : ''}.`}
    </Text>
  )

  return (
    <EditorFrame
      wide
      problem={error ? messageOf(error) : undefined}
      warning={warning}
      help={choices.length > 0 ? list : nothing}
    >
      <input
        ref={focusAtEnd}
        role="combobox"
        aria-label={`Edit ${column.name}`}
        aria-expanded={choices.length > 0}
        aria-controls={id}
        aria-activedescendant={choices[active] && `${id}-${active}`}
        className={classes.input}
        placeholder={cell.label ?? cell.value ?? 'Type to search'}
        value={search}
        onChange={(event) => {
          setSearch(event.target.value)
          setMoved(undefined)
        }}
        onKeyDown={(event) => {
          const exit = exitFor(event)
          const step = event.key === 'ArrowDown' ? 1 : event.key === 'ArrowUp' ? -1 : 0
          if (exit ?? step) event.preventDefault()
          if (step) setMoved(Math.max(0, Math.min(choices.length - 1, active + step)))
          if (event.key === 'Escape') finish(undefined, 'stay')
          else if (exit) accept(exit)
        }}
        onBlur={() => document.hasFocus() && finish(undefined, 'none')}
      />
    </EditorFrame>
  )
}
