import type { Backend, JobID, PushedEvents, Time } from './types'

declare global {
  interface Window {
    go: { api: { Backend: Backend } }
    runtime: { EventsOn<Name extends keyof PushedEvents>(name: Name, listener: Listener<Name>): () => void }
  }
}

type Listener<Name extends keyof PushedEvents> = (event: PushedEvents[Name]) => void

export const backend = window.go.api.Backend

/** Listens until the returned function is called. */
export function on<Name extends keyof PushedEvents>(name: Name, listener: Listener<Name>): () => void {
  return window.runtime.EventsOn(name, listener)
}

export function newJob(): JobID {
  // randomUUID needs a secure context, which the window's own scheme is not everywhere.
  return crypto.getRandomValues(new Uint32Array(3)).join('-')
}

/** A job that is cancelled with the signal. */
export function jobFor(signal: AbortSignal): JobID {
  const job = newJob()
  signal.addEventListener('abort', () => void backend.Cancel(job))
  return job
}

export const isNever = (time: Time) => time.startsWith('0001-')
