import { useSyncExternalStore } from 'react'
import { report } from '../ui/errors'
import { backend } from './backend'

let preferences = new Map<string, string>()
let saving = Promise.resolve()
const listeners = new Set<() => void>()

export async function loadPreferences() {
  preferences = new Map(Object.entries(await backend.Preferences()))
}

export const preference = (key: string) => preferences.get(key) ?? ''

/** Remembers a value between runs. An empty one is forgotten. */
export function setPreference(key: string, value: string) {
  if (preference(key) === value) return
  preferences.set(key, value)
  listeners.forEach((listener) => listener())
  saving = saving.then(() => backend.SetPreference(key, value)).catch(report('A setting was not saved'))
}

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export const usePreference = (key: string) => useSyncExternalStore(subscribe, () => preference(key))
