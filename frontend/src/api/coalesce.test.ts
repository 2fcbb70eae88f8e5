import { expect, it, vi } from 'vitest'
import { coalesce } from './coalesce'

it('gives the calls made during a pass one more pass, even if that one fails', async () => {
  const passes: { resolve: () => void; reject: (error: Error) => void }[] = []
  const run = coalesce(() => new Promise((resolve, reject) => passes.push({ resolve, reject })))
  const first = run()
  await vi.waitUntil(() => passes.length === 1)
  const later = [run(), run(), run()]
  passes[0]?.reject(new Error('failed'))
  await expect(first).rejects.toThrow('failed')
  await vi.waitUntil(() => passes.length === 2)
  passes[1]?.resolve()
  await Promise.all(later)
  expect(passes).toHaveLength(2)
})
