import type { Status } from './status';
import type { DeviceID, List, Time } from './values';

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
