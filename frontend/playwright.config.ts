import { defineConfig } from '@playwright/test'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'

function findChromium(): string {
  const folders = (process.env.PATH ?? '').split(delimiter)
  const candidates = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    folders.map((dir) => join(dir, name)),
  )
  const found = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path))
  if (!found) throw new Error('No Chromium on PATH: install it, or set CHROMIUM to a browser.')
  return found
}

/** Long, so that a busy machine does not fail a test. */
const PATIENCE = Number(process.env.E2E_WAIT_MS ?? 45_000)

export default defineConfig({
  testDir: 'e2e',
  workers: 1,
  forbidOnly: true,
  timeout: 240_000,
  expect: { timeout: PATIENCE },
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 720 },
    locale: 'en-GB',
    actionTimeout: PATIENCE,
    contextOptions: { reducedMotion: 'reduce' },
    launchOptions: { executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] },
  },
  projects: [
    { name: 'e2e', testMatch: '*.spec.ts' },
    { name: 'screenshots', testMatch: 'screenshots.ts' },
  ],
})
