import { defineConfig } from '@playwright/test'
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'

const CHROMIUM = execFileSync(join(import.meta.dirname, '../scripts/chromium.sh'), { encoding: 'utf8' }).trim()

/** Long, so that a busy machine does not fail a test. */
const PATIENCE = Number(process.env.E2E_WAIT_MS ?? 45_000)

export default defineConfig({
  testDir: 'e2e',
  // A second worker has the cores while the first waits for a device to be missed.
  workers: 2,
  forbidOnly: true,
  timeout: 240_000,
  expect: { timeout: PATIENCE },
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 720 },
    locale: 'en-GB',
    actionTimeout: PATIENCE,
    contextOptions: { reducedMotion: 'reduce' },
    launchOptions: { executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] },
  },
  projects: [
    { name: 'e2e', testMatch: '*.spec.ts' },
    { name: 'screenshots', testMatch: 'screenshots.ts' },
  ],
})
