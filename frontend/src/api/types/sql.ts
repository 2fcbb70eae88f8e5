import type { ColumnKind } from './tables';
import type { Cell } from './values';

export interface ConsoleRun {
  results: StatementResult[];
  /** Empty if every statement ran. */
  error: string;
  errorLine: number;
}

export interface StatementResult {
  statement: string;
  /** None for a statement that returns no rows. */
  columns: ResultColumn[];
  rows: Cell[][];
  /** How many rows ResultRows can give. */
  total: number;
  /** The result was too large to hold, and only an export has it all. */
  truncated: boolean;
  affected: number;
  milliseconds: number;
}

export interface ResultColumn {
  name: string;
  kind: ColumnKind;
}
