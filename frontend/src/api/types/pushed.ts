import type { NearbyState } from './device';
import type { EventInfo } from './history';
import type { Status } from './status';
import type { JobID } from './values';

export interface PushedEvents {
  /** At most every 50 ms for each database, and also when only its status changed. */
  changed: DatabaseChange;
  /** A database was added, renamed or removed, or the device changed. Read Databases and Device again. */
  device: null;
  progress: Progress;
  nearby: NearbyState;
  menu: MenuAction;
}

export type MenuAction =
  | 'new'
  | 'open'
  | 'join'
  | 'import'
  | 'export'
  | 'backup'
  | 'restore'
  | 'start'
  | 'tables'
  | 'sql'
  | 'history'
  | 'conflicts'
  | 'members'
  | 'theme'
  | 'about';

export interface DatabaseChange {
  database: string;
  status: Status;
  /** The tables whose rows or design changed. */
  tables: string[];
  /** Set when events arrived or were written. */
  history: boolean;
  /** This device's changes that have just been parked. */
  parked: EventInfo[];
}

export interface Progress {
  job: JobID;
  /** Such as "Copying the data". */
  stage: string;
  done: number;
  /** Zero when unknown. */
  total: number;
}
