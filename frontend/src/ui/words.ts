/** "1 row", "1,200 rows". */
export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n.toLocaleString('en')} ${n === 1 ? noun : plural}`
}

const list = new Intl.ListFormat('en-GB')

/** "A, B and C". */
export function and(names: string[]): string {
  return list.format(names)
}

/** How long ago something was, in its largest whole unit, as the engine's summaries say it. */
export function ago(time: string, now: number): string {
  const seconds = (now - Date.parse(time)) / 1000
  if (seconds < 60) return `${Math.max(1, Math.floor(seconds))} s ago`
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h ago`
  return `${Math.floor(seconds / 86400)} days ago`
}

const dateAndTime = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium' })

/** A moment in the reader's time zone. */
export function moment(time: string | number): string {
  return dateAndTime.format(new Date(time))
}

/** Starts with a capital and ends with a stop, as a message from Go does not. */
export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? '' : '.')
}
