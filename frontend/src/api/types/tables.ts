import type { Cell, EventID, RowKey, Time } from './values';

export type ColumnKind =
  | 'text'
  | 'integer'
  | 'decimal'
  | 'float'
  | 'boolean'
  | 'date'
  | 'datetime'
  | 'time'
  | 'choice'
  | 'link'
  | 'json'
  | 'binary'
  | 'other';

export interface Table {
  name: string;
  /** A view cannot be edited. */
  view: boolean;
  columns: Column[];
  /** The primary key's columns, or none. */
  key: string[];
}

export interface Column {
  name: string;
  /** Such as "decimal(10,2)". */
  sqlType: string;
  /** Picks the editor. A column with a foreign key of its own is a link. */
  kind: ColumnKind;
  nullable: boolean;
  /** A new row may leave it out. */
  hasDefault: boolean;
  autoIncrement: boolean;
  /** Computed, so it cannot be edited. */
  generated: boolean;
  design: ColumnDesign;
}

export interface ColumnDesign {
  name: string;
  kind: ColumnKind;
  required: boolean;
  unique: boolean;
  default: Cell;
  /** Digits after the point, for a decimal. */
  scale: number;
  /** The values of a choice. */
  choices: string[];
  /** The table that a link points at. */
  linkTable: string;
}

export type FilterOp = '=' | '!=' | '<' | '<=' | '>' | '>=' | 'contains' | 'starts' | 'empty' | 'filled';

export interface Filter {
  column: string;
  op: FilterOp;
  value: string;
}

export interface Sort {
  column: string;
  descending: boolean;
}

export interface RowQuery {
  table: string;
  offset: number;
  /** At most 10,000. */
  limit: number;
  sort?: Sort[];
  filters?: Filter[];
  /** Looked for in every column and link name, ignoring case. */
  search?: string;
  asOf?: EventID;
  /** Clip nothing, as when copying. */
  full?: boolean;
}

export interface RowPage {
  /** Rows that match, on all pages. */
  total: number;
  /** The names of Row.cells, which differ from an earlier Schema if the design has changed since. */
  columns: string[];
  rows: Row[];
}

export interface Row {
  key: RowKey;
  cells: Cell[];
  /** By column name: what the row that a link points at is called. */
  labels?: Record<string, string>;
  /** Columns cut to 2,000 bytes. Get them whole from Row before editing. */
  clipped?: string[];
  /** The open conflict that touches this row. */
  conflict?: EventID;
}

export interface Choice {
  value: string;
  label: string;
}

export interface Freshness {
  lastSync: Time;
  knownStale: boolean;
}

export interface EditRequest {
  table: string;
  edits: Edit[];
  /** Save even over values that have changed. */
  force?: boolean;
}

/** set: key, column, value, expected. add: key, column, and a signed amount as value. insert: values. delete: key. */
export interface Edit {
  kind: 'set' | 'add' | 'insert' | 'delete';
  key?: RowKey;
  column?: string;
  value?: Cell;
  /** What the person saw in the cell. */
  expected?: Cell;
  /** By column name. Columns left out get their default. */
  values?: Record<string, Cell>;
}

export interface EditResult {
  /** Empty if nothing changed. */
  event: EventID;
  /** If there are any, nothing was saved: ask, then send again with force. */
  stale: StaleCell[];
}

export interface StaleCell {
  key: RowKey;
  column: string;
  expected: Cell;
  current: Cell;
  /** The row is gone, and force cannot help. */
  deleted: boolean;
}
