import type { Cell, DeviceID, EventID, List, Time } from './values';

export interface EventQuery {
  offset?: number;
  limit?: number;
  author?: DeviceID;
  table?: string;
  row?: string[];
  since?: Time;
  until?: Time;
}

export interface EventPage {
  total: number;
  /** Newest first. */
  events: List<EventInfo>;
}

export interface HLC {
  wall: number;
  logical: number;
}

export interface EventInfo {
  id: EventID;
  author: DeviceID;
  authorName: string;
  at: Time;
  hlc: HLC;
  parents: List<EventID>;
  message: string;
  tables: List<string>;
  state: 'tentative' | 'finalized' | 'parked' | 'resolved';
  resolves?: List<EventID>;
  /** Set on the newest event of a join: the last event of each side. */
  join?: List<EventID>;
}

export interface EventDetail extends EventInfo {
  statements: List<string>;
  diff: List<TableDiff>;
}

export interface TableDiff {
  table: string;
  columns: List<string>;
  keyColumns: List<string>;
  rows: List<RowDiff>;
  more: boolean;
  baseSchema?: string;
  currentSchema?: string;
  changedSchema?: string;
}

/** A null side has no such row. */
export interface RowDiff {
  key: List<string>;
  base: Cell[] | null;
  current: Cell[] | null;
  changed: Cell[] | null;
  clashing: List<string>;
}
