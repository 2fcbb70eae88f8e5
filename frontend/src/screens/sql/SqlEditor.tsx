import { acceptCompletion, autocompletion, closeCompletion, completeFromList, ifNotIn } from '@codemirror/autocomplete'
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands'
import { MySQL, sql } from '@codemirror/lang-sql'
import { bracketMatching, HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import { Compartment } from '@codemirror/state'
import { EditorView, keymap, lineNumbers, placeholder } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import { useEffectEvent, useLayoutEffect, useRef } from 'react'
import type { Table } from '../../api/types'

const colors = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--member-0)', fontWeight: '600' },
  { tag: [tags.typeName, tags.standard(tags.name)], color: 'var(--member-2)' },
  { tag: tags.string, color: 'var(--member-1)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--member-3)' },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
])

const look = EditorView.theme({
  '&': { height: '100%' },
  '&.cm-focused, .cm-content': { outline: 'none' },
  '.cm-scroller': { fontFamily: 'var(--mantine-font-family-monospace)', lineHeight: '1.6' },
  '.cm-content': { padding: '8px 0', caretColor: 'var(--mantine-color-text) !important' },
  '.cm-gutters': { background: 'var(--surface-sunken)', color: 'var(--muted)', borderColor: 'var(--line)' },
  '.cm-lineNumbers .cm-gutterElement': { minWidth: '36px', paddingRight: '8px' },
  '.cm-placeholder': { color: 'var(--muted)' },
  '.cm-tooltip': { background: 'var(--surface)', border: '1px solid var(--line-strong)', borderRadius: '6px' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { background: 'var(--mantine-color-blue-filled)' },
})

const language = new Compartment()

interface Props {
  /** What the editor starts with. */
  text: string
  tables: Table[] | undefined
  onChange: (text: string) => void
  onSelect: (selected: string) => void
  onRun: () => void
}

export function SqlEditor({ text, tables, ...props }: Props) {
  const parent = useRef<HTMLDivElement>(null)
  const view = useRef<EditorView>(null)
  const onRun = useEffectEvent(props.onRun)
  const onChange = useEffectEvent(props.onChange)
  const onSelect = useEffectEvent(props.onSelect)
  const initial = useEffectEvent(() => text)

  useLayoutEffect(() => {
    const run = (target: EditorView) => {
      closeCompletion(target)
      onRun()
      return true
    }
    const editor = new EditorView({
      parent: parent.current ?? undefined,
      doc: initial(),
      extensions: [
        keymap.of([
          { key: 'Mod-Enter', run },
          { key: 'Tab', run: acceptCompletion },
          ...defaultKeymap,
          ...historyKeymap,
        ]),
        // Suggestions that are still on their way would open after the focus has left.
        EditorView.domEventHandlers({ blur: (_, target) => void closeCompletion(target) }),
        lineNumbers(),
        history(),
        bracketMatching(),
        autocompletion({ icons: false }),
        language.of([]),
        syntaxHighlighting(colors),
        look,
        placeholder('SELECT * FROM …'),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ 'aria-label': 'SQL', tabindex: '0' }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) onChange(state.doc.toString())
          onSelect(state.sliceDoc(state.selection.main.from, state.selection.main.to))
        }),
      ],
    })
    view.current = editor
    editor.focus()
    return () => editor.destroy()
  }, [])

  useLayoutEffect(() => {
    const schema = Object.fromEntries(
      (tables ?? []).map(({ name, columns }) => [name, columns.map((column) => column.name)]),
    )
    const dialect = sql({ dialect: MySQL, schema, upperCaseKeywords: true })
    // The library completes a column only after its table's name.
    const names = new Set(Object.values(schema).flat())
    const columns = [...names].map((label) => ({ label, apply: /^\w+$/.test(label) ? label : quoteName(label) }))
    const anyColumn = dialect.language.data.of({
      autocomplete: ifNotIn(
        ['String', 'LineComment', 'BlockComment', 'CompositeIdentifier'],
        completeFromList(columns),
      ),
    })
    view.current?.dispatch({ effects: language.reconfigure([dialect, anyColumn]) })
  }, [tables])

  return (
    <div
      ref={parent}
      style={{
        flex: 'none',
        position: 'relative',
        zIndex: 1,
        height: '30%',
        minHeight: 100,
        borderBottom: '1px solid var(--line)',
      }}
    />
  )
}

export const quoteName = (name: string) => `\`${name.replaceAll('`', '``')}\``
