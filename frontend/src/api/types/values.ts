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
