import type { Conflict, Resolution } from './conflicts';
import type { CheckReport, DatabaseInfo, DeviceInfo, InviteInfo, NearbyState, RepairReport } from './device';
import type { ExportOptions, ImportOptions, ImportPreview, TransferReport } from './files';
import type { EventDetail, EventPage, EventQuery, TableDiff } from './history';
import type { ConsoleRun } from './sql';
import type { Choice, ColumnDesign, EditRequest, EditResult, Freshness, Row, RowPage, RowQuery, Table } from './tables';
import type { Cell, DeviceID, EventID, JobID, Role, RowKey } from './values';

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
  Edit(job: JobID, db: string, request: EditRequest): Promise<EditResult>;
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
  /** Whether the console holds changes that are not committed. It outlives the screen, and a cancelled run. */
  InTransaction(db: string): Promise<boolean>;

  // Files
  InspectFile(job: JobID, path: string, options: ImportOptions): Promise<ImportPreview>;
  Import(job: JobID, db: string, path: string, options: ImportOptions): Promise<TransferReport>;
  /** The format follows the extension: csv, tsv, xlsx, sql or sqlite. */
  Export(job: JobID, db: string, path: string, options: ExportOptions): Promise<TransferReport>;
  /** Exports a result of the console's latest run, as it is shown. */
  ExportResult(job: JobID, db: string, path: string, result: number): Promise<TransferReport>;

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
  /** Accepts a member whose folder was copied or restored. */
  ConfirmMember(db: string, device: DeviceID): Promise<void>;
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
