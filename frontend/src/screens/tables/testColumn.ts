import type { Column, ColumnKind } from '../../api/types'

/** A column for tests. As a decimal it keeps two places. */
export const column = (kind: ColumnKind, nullable = true): Column => ({
  name: 'c',
  sqlType: '',
  kind,
  nullable,
  hasDefault: false,
  autoIncrement: false,
  generated: false,
  design: { name: 'c', kind, required: !nullable, unique: false, default: null, scale: 2, choices: [], linkTable: '' },
})
