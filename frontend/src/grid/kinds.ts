import {
  Binary,
  Braces,
  Calendar,
  CalendarClock,
  Clock,
  Hash,
  Link,
  List,
  Shapes,
  SquareCheck,
  Type,
  type LucideIcon,
} from 'lucide-react'
import type { Cell, ColumnKind } from '../api/types'

/** What each kind of column is called, and its icon. */
export const KINDS: Record<ColumnKind, { label: string; icon: LucideIcon }> = {
  text: { label: 'Text', icon: Type },
  integer: { label: 'Whole number', icon: Hash },
  decimal: { label: 'Decimal or money', icon: Hash },
  float: { label: 'Approximate number', icon: Hash },
  boolean: { label: 'Yes or no', icon: SquareCheck },
  date: { label: 'Date', icon: Calendar },
  datetime: { label: 'Date and time', icon: CalendarClock },
  time: { label: 'Time', icon: Clock },
  choice: { label: 'Choice from a list', icon: List },
  link: { label: 'Link to another table', icon: Link },
  json: { label: 'JSON', icon: Braces },
  binary: { label: 'Binary', icon: Binary },
  other: { label: 'Other', icon: Shapes },
}

export const isNumeric = (kind: ColumnKind) => kind === 'integer' || kind === 'decimal' || kind === 'float'

/** Roughly how wide text is drawn: capitals and digits take more room than other letters. */
function textWidth(text: string): number {
  const start = text.slice(0, 60)
  return start.length * 7 + start.replace(/[a-z\s]/g, '').length * 2.2
}

/** A width that suits a column's name and its first values. */
export function fitWidth(name: string, sample: (Cell | undefined)[]): number {
  const widest = Math.max(0, ...sample.map((cell) => textWidth(cell ?? '')))
  return Math.round(Math.min(340, Math.max(76, textWidth(name) * 1.1 + 46, widest + 24)))
}
