import type { DeviceID, List, Role, Time } from './values';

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
  /** Its folder was copied, and it waits for an owner's ConfirmMember. */
  unconfirmed?: boolean;
}

export interface Problem {
  code: string;
  message: string;
  /** Syncing cannot go on until it is gone. */
  stops: boolean;
}
