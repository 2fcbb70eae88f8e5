// The window's view of the Go services in app/api. A Go test there fails when the two drift apart.
//
// Backend is window.go.api.Backend, and PushedEvents arrive through window.runtime.EventsOn.
// A failed call rejects with a sentence for the user, as an Error or a string. A call that was
// cancelled rejects with exactly "cancelled". Calls may finish in any order.

/** A value as MySQL prints it, so that nothing is rounded. Binary is 0x-hex, a boolean 0 or 1, and null is NULL. */
export type Cell = string | null;
/** A row's primary key in order. In a table without one it holds every cell of the row. */
export type RowKey = Cell[];
/** Go sends an empty list as null. */
export type List<T> = T[] | null;
/** RFC 3339. The year 0001 means never. */
export type Time = string;
/** In hexadecimal, and empty when unset. */
export type EventID = string;
export type DeviceID = string;
/** Chosen by the caller, such as a random UUID. It names a call in "progress" events and in Cancel. */
export type JobID = string;
export type Role = 'owner' | 'editor';

/** Wherever a method takes `db`, that is DatabaseInfo.name. */
export interface Backend {
  // This device
  Device(): Promise<DeviceInfo>;
  /** Names this device, in every database too. */
  RenameDevice(name: string): Promise<void>;
  Pause(): Promise<void>;
  Resume(): Promise<void>;
  /** Takes host:port or a multiaddr, and remembers it. */
  AddPeer(address: string): Promise<void>;
  /** Stops the call that was given this job id. Harmless once it has finished. */
  Cancel(job: JobID): Promise<void>;
  /** What the window remembers between runs, such as its theme and SQL history. */
  Preferences(): Promise<Record<string, string>>;
  /** An empty value removes the key. */
  SetPreference(key: string, value: string): Promise<void>;
  /** Call once the first screen is drawn. */
  Ready(): Promise<void>;

  // Native dialogs and clipboard. A dismissed dialog gives an empty path.
  ChooseFile(): Promise<string>;
  /** The extension of the suggested name picks the format that is offered first. */
  ChooseSaveFile(suggestedName: string): Promise<string>;
  ChooseFolder(title: string): Promise<string>;
  CopyText(text: string): Promise<void>;
  PasteText(): Promise<string>;

  // Databases. Those that add one return its name, with a number added if a file's or invite's name was taken.
  Databases(): Promise<DatabaseInfo[]>;
  CreateDatabase(name: string): Promise<string>;
  /** An empty name is taken from the file. */
  CreateFromFile(job: JobID, name: string, path: string, options: ImportOptions): Promise<string>;
  CreateSample(job: JobID): Promise<string>;
  /** Checks an invite without using it. */
  ReadInvite(code: string): Promise<InviteInfo>;
  Join(job: JobID, code: string): Promise<string>;
  /** Changes the name on this device only. */
  RenameDatabase(db: string, name: string): Promise<void>;
  /** Tells the other members, then deletes this copy. Warn first if DatabaseInfo.onlyCopy is set. */
  LeaveDatabase(job: JobID, db: string): Promise<void>;
  /** Deletes this copy and tells nobody. Warn first if DatabaseInfo.onlyCopy is set. */
  DeleteDatabase(db: string): Promise<void>;
  /** Makes a new dated folder inside the given one, and returns its path. */
  Backup(job: JobID, db: string, folder: string): Promise<string>;
  RestoreBackup(job: JobID, folder: string): Promise<string>;
  /** Verifies the log against the data, and rejects with what is wrong. */
  Check(job: JobID, db: string): Promise<CheckReport>;
  /** For a database that fails Check or cannot be opened: fetches another member's copy, keeping this device's changes. */
  Repair(job: JobID, db: string): Promise<RepairReport>;
  Status(db: string): Promise<Status>;
  Sync(job: JobID, db: string): Promise<void>;
  MySQLURL(db: string): Promise<string>;

  // Tables. asOf is empty for the current data, or the event just after which to look.
  Schema(db: string, asOf: EventID): Promise<Table[]>;
  Rows(job: JobID, db: string, query: RowQuery): Promise<RowPage>;
  /** One row with nothing clipped, or null if it is gone. */
  Row(db: string, table: string, key: RowKey): Promise<Row | null>;
  /** Up to 50 rows that a link may point at: the one with that key, then those with that name, then by name. */
  Choices(db: string, table: string, column: string, search: string): Promise<Choice[]>;
  /** An empty key asks about the whole table. */
  Freshness(db: string, table: string, key: string[]): Promise<Freshness>;
  /** One transaction. A paste is a list of set and insert edits. Undo it with Revert(result.event). */
  Edit(db: string, request: EditRequest): Promise<EditResult>;
  /** Edit with progress and cancel, for a large paste. */
  EditMany(job: JobID, db: string, request: EditRequest): Promise<EditResult>;
  /** Adds a key column named id that cannot collide. */
  CreateTable(db: string, name: string, columns: ColumnDesign[]): Promise<void>;
  RenameTable(db: string, table: string, name: string): Promise<void>;
  DropTable(db: string, table: string): Promise<void>;
  AddColumn(job: JobID, db: string, table: string, design: ColumnDesign): Promise<void>;
  /** Start from Column.design: what is left as it was stays exactly as it is. */
  ChangeColumn(job: JobID, db: string, table: string, column: string, design: ColumnDesign): Promise<void>;
  DropColumn(job: JobID, db: string, table: string, column: string): Promise<void>;

  // SQL. Each database has one console: a connection that keeps its variables and open transaction.
  /** Stops at the first error, which is in the result. Each result comes with its first 200 rows. */
  RunSQL(job: JobID, db: string, script: string): Promise<ConsoleRun>;
  /** More rows of a result of the latest run. */
  ResultRows(db: string, result: number, offset: number, limit: number): Promise<Cell[][]>;
  /** Rolls back, and starts a new connection. */
  ResetConsole(db: string): Promise<void>;

  // Files
  InspectFile(job: JobID, path: string, options: ImportOptions): Promise<ImportPreview>;
  Import(job: JobID, db: string, path: string, options: ImportOptions): Promise<TransferReport>;
  /** The format follows the extension: csv, tsv, xlsx, sql or sqlite. */
  Export(job: JobID, db: string, path: string, options: ExportOptions): Promise<TransferReport>;

  // History. A row's history is Events with table and row set.
  Events(db: string, query: EventQuery): Promise<EventPage>;
  Event(db: string, id: EventID): Promise<EventDetail>;
  /** Undoes an event by a new one, which it returns. */
  Revert(job: JobID, db: string, id: EventID): Promise<EventID>;
  /** Brings back a change that a resolution discarded. */
  RestoreChange(job: JobID, db: string, id: EventID): Promise<void>;

  // Conflicts
  Conflicts(db: string): Promise<Conflict[]>;
  SettledConflicts(db: string): Promise<Conflict[]>;
  Conflict(db: string, id: EventID): Promise<Conflict>;
  PreviewResolution(db: string, resolution: Resolution): Promise<TableDiff[]>;
  Resolve(job: JobID, db: string, resolution: Resolution): Promise<void>;

  // Members. The list is Status.members.
  Invite(db: string, role: Role): Promise<InviteInfo>;
  RenameMember(db: string, device: DeviceID, name: string): Promise<void>;
  SetRole(db: string, device: DeviceID, role: Role): Promise<void>;
  RemoveMember(db: string, device: DeviceID): Promise<void>;

  // Joining without an invite
  /** Asks every device nearby, and waits up to five minutes. "nearby" events carry the codes to show. */
  AskNearby(job: JobID): Promise<string>;
  Nearby(): Promise<NearbyState>;
  /** The asker's consent, once the person has seen the same code on the owner's screen. */
  ConfirmNearby(device: DeviceID): Promise<void>;
  ApproveNearby(device: DeviceID, db: string, role: Role): Promise<void>;
  DeclineNearby(device: DeviceID): Promise<void>;
}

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

export interface DeviceInfo {
  id: DeviceID;
  name: string;
  /** Someone has chosen the name. Until then it is the host's. */
  named: boolean;
  version: string;
  folder: string;
  paused: boolean;
  /** Where others can reach this device. */
  addresses: string[];
  /** Addresses that were added by hand. */
  peers: string[];
}

export interface DatabaseInfo {
  name: string;
  /** Null when the database could not be opened. */
  status: Status | null;
  /** Why it could not be opened, or empty. */
  error: string;
  /** What would be lost with this copy, in a sentence, or empty if others have it all. */
  onlyCopy: string;
}

export interface InviteInfo {
  code: string;
  database: string;
  /** Known only to the device that made the invite. */
  expires: Time;
}

export interface NearbyState {
  /** Devices that ask to join one of ours. */
  requests: NearbyPeer[];
  /** Devices that we are asking. */
  asking: NearbyPeer[];
}

export interface NearbyPeer {
  device: DeviceID;
  /** What an asker calls itself. Empty for a device that we are asking. */
  name: string;
  /** The same on both screens, such as "481 207". */
  code: string;
  expires: Time;
  /** For a device that we are asking: its owner has approved, and ConfirmNearby will start the join. */
  approved: boolean;
}

// Tables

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

// SQL

export interface ConsoleRun {
  results: StatementResult[];
  /** Empty if every statement ran. */
  error: string;
  errorLine: number;
  inTransaction: boolean;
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

// From package engine

export interface Status {
  name: string;
  database: string;
  device: DeviceID;
  root: string;
  commit: string;
  events: number;
  tentative: number;
  parked: number;
  conflicts: number;
  /** This device's changes that nobody else has yet. */
  unshared: number;
  state: 'alone' | 'synced' | 'partial' | 'catching-up' | 'offline' | 'paused' | 'faulty';
  summary: string;
  lastSync: Time;
  members: List<MemberStatus>;
  problems: List<Problem>;
  counters: Counters;
}

export interface Counters {
  syncPasses: number;
  imports: number;
  fastForwards: number;
  joins: number;
  merges: number;
  providerRetries: number;
  retriesExhausted: number;
}

export interface RepairReport {
  /** Changes that only this device had, and still has. */
  rescued: number;
  /** Describes each change that could not be read back. */
  lost: List<string>;
  /** The folder where the old copy is kept. */
  damaged: string;
}

export interface CheckReport {
  events: number;
  commits: number;
}

export interface MemberStatus {
  device: DeviceID;
  name: string;
  role: Role;
  self: boolean;
  online: boolean;
  lastSeen: Time;
  /** When this device was last known to have all of the member's changes. */
  lastSync: Time;
  /** Changes that we have and this member lacks. */
  outstanding: number;
  /** Its folder was copied, and an owner can confirm it by setting the role that it has. */
  unconfirmed?: boolean;
}

export interface Problem {
  code: string;
  message: string;
  /** Syncing cannot go on until it is gone. */
  stops: boolean;
}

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

// From package transfer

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
