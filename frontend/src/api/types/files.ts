import type { Choice } from './tables';
import type { Cell } from './values';

/** Empty options take everything from the file. */
export interface ImportOptions {
  /** Names the table of a file that holds only one. */
  table?: string;
  /** What happens to rows whose key is taken: append fails, update changes them. */
  mode?: 'append' | 'update';
  /** Answers a Question: dmy, mdy or ymd. */
  dateOrder?: string;
  /** Answers a Question: a point or a comma. */
  decimal?: string;
  tables?: TableOptions[];
}

/** Overrides what was inferred. Fields left out change nothing. */
export interface TableOptions {
  source: string;
  name?: string;
  skip?: boolean;
  /** The line that names the columns, or -1 for none. */
  headerLine?: number;
  /** By ColumnPreview.source. */
  key?: string[];
  generateKey?: boolean;
  columns?: ColumnOptions[];
}

export interface ColumnOptions {
  source: string;
  name?: string;
  /** A MySQL type, such as TEXT or DECIMAL(12,2). */
  type?: string;
  skip?: boolean;
}

export interface ImportPreview {
  format: 'csv' | 'tsv' | 'xlsx' | 'sqlite' | 'sql';
  /** For a script these have only names. */
  tables: TablePreview[];
  /** They must be answered in the options before importing. */
  questions: Question[];
  notes: string[];
}

export interface TablePreview {
  /** Its name in the file, which identifies it in TableOptions. */
  source: string;
  name: string;
  skip: boolean;
  rows: number;
  /** -1 for none, and 0 in a format without lines. */
  headerLine: number;
  columns: ColumnPreview[];
  /** The key column that a new table gains when none of its own is a key. */
  generatedKey: string;
  sample: Cell[][];
}

export interface ColumnPreview {
  source: string;
  name: string;
  type: string;
  key: boolean;
  skip: boolean;
}

export interface Question {
  /** The field of ImportOptions that answers it. */
  option: 'dateOrder' | 'decimal';
  table: string;
  column: string;
  line: number;
  value: string;
  text: string;
  choices: Choice[];
}

/** Empty options export every table. */
export interface ExportOptions {
  tables?: string[];
  query?: string;
}

export interface TransferReport {
  tables: TableReport[];
  rows: number;
  notes: string[];
}

export interface TableReport {
  name: string;
  rows: number;
  created: boolean;
}
