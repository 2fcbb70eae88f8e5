/** "1 row", "1,200 rows". */
export function count(n: number, noun: string, plural = `${noun}s`): string {
  return `${n.toLocaleString('en')} ${n === 1 ? noun : plural}`
}

const list = new Intl.ListFormat('en-GB')

/** "A, B and C". */
export function and(names: string[]): string {
  return list.format(names)
}

/** How long ago something was. It rounds to the nearest unit. */
export function ago(time: string | number, now: number): string {
  const seconds = (now - new Date(time).getTime()) / 1000
  if (seconds < 10) return 'just now'
  if (seconds < 59.5) return `${Math.round(seconds)} s ago`
  if (seconds < 59.5 * 60) return `${Math.round(seconds / 60)} min ago`
  if (seconds < 47.5 * 3600) return `${Math.round(seconds / 3600)} h ago`
  return `${count(Math.round(seconds / 86400), 'day')} ago`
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
