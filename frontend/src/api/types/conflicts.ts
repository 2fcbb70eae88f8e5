import type { EventInfo, TableDiff } from './history';
import type { Cell, EventID, List } from './values';

export interface Conflict {
  id: EventID;
  /** What happened, in a sentence. */
  summary: string;
  clash: Clash;
  /** The parked event. */
  event: EventInfo;
  /** Parked behind it. */
  followers: List<EventInfo>;
  /** The change that it clashes with. */
  other?: EventInfo;
  statements: List<string>;
  diff: List<TableDiff>;
  /** Pass it back in the Resolution. */
  seen: string;
  settledBy?: EventInfo;
  taken?: boolean;
}

export interface Resolution {
  id: EventID;
  how: 'keep' | 'take' | 'cells' | 'rerun' | 'sql';
  sql?: string;
  cells?: CellChoice[];
  seen?: string;
}

export interface CellChoice {
  table: string;
  key: string[];
  /** Empty for the whole row. */
  column: string;
  keep: boolean;
  set: boolean;
  value: Cell;
}

export type ClashKind =
  | 'cell'
  | 'row-deleted'
  | 'row-edited'
  | 'row-exists'
  | 'unique'
  | 'no-parent'
  | 'has-child'
  | 'check'
  | 'not-null'
  | 'range'
  | 'schema'
  | 'refused'
  | 'follower'
  | 'settled'
  | 'membership';

export interface Clash {
  kind: ClashKind;
  table?: string;
  key?: string[];
  column?: string;
  otherTable?: string;
  otherKey?: string[];
  detail?: string;
}
