/**
 * Runs `work` one pass at a time. Calls made during a pass share the next one, so a
 * stream of calls neither piles up nor starves, and the last is never missed.
 */
export function coalesce(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<unknown> = Promise.resolve()
  let waiting: Promise<void> | undefined
  return () => {
    waiting ??= running.then(() => {
      waiting = undefined
      return work()
    })
    running = waiting.catch(() => undefined)
    return waiting
  }
}
