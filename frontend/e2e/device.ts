import { test as base, expect, type Locator, type Page } from '@playwright/test'
import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import type { Backend } from '../src/api/types'
import { checkAccessibility } from './accessibility'

export const FRONTEND = resolve(import.meta.dirname, '..')
const HOST = process.env.BROWSERHOST ?? join(FRONTEND, '../build/tools/browserhost')

/** A real engine in a process of its own, with its window in a browser. */
export class Device {
  constructor(
    readonly page: Page,
    /** For files that the test makes. */
    readonly folder: string,
    private readonly host: ChildProcess,
  ) {}

  /** Calls the backend directly, to set a scene or to check what was stored. */
  call<Name extends keyof Backend>(name: Name, ...args: Parameters<Backend[Name]>) {
    return this.page.evaluate(
      ([method, values]) => (window.go.api.Backend[method] as (...args: unknown[]) => unknown)(...values),
      [name, args] as [keyof Backend, unknown[]],
    ) as ReturnType<Backend[Name]>
  }

  /** Runs SQL, and gives the last statement's rows. */
  async sql(db: string, script: string) {
    const run = await this.call('RunSQL', crypto.randomUUID(), db, script)
    expect(run.error).toBe('')
    return run.results.at(-1)?.rows
  }

  /** Gives the next native file or folder dialogs their answer. */
  async answerDialogs(path: string) {
    await this.page.evaluate((answer) => {
      const choose = () => Promise.resolve(answer)
      Object.assign(window.go.api.Backend, { ChooseFile: choose, ChooseSaveFile: choose, ChooseFolder: choose })
    }, path)
  }

  /** Stops the process where it is, as closing a laptop's lid does. The others get no goodbye. */
  sleep() {
    this.host.kill('SIGSTOP')
  }

  wake() {
    this.host.kill('SIGCONT')
  }

  /** The status of the device's first database. */
  async status() {
    const [first] = await this.call('Databases')
    if (!first?.status) throw new Error(`no database is open: ${first?.error}`)
    return first.status
  }

  /** Waits until no change is tentative. Which side of a clash is parked depends on it. */
  async finalized() {
    await expect.poll(async () => (await this.status()).tentative).toBe(0)
  }

  get freshness() {
    return this.page.getByTestId('freshness')
  }

  get dialog() {
    return this.page.getByRole('dialog')
  }

  button(name: string | RegExp, within: Page | Locator = this.page) {
    return within.getByRole('button', { name, exact: true })
  }

  async menu(button: string, item: string) {
    await this.button(button).click()
    await this.page.getByRole('menuitem', { name: item }).click()
  }

  /** Presses a dialog's button, and waits for the dialog to close. */
  async submit(action: string) {
    await this.button(action, this.dialog).click()
    await expect(this.dialog).toBeHidden()
  }

  async show(screen: 'Tables' | 'SQL' | 'History' | 'Conflicts' | 'Members') {
    await this.page.getByRole('navigation', { name: 'Screens' }).getByRole('button', { name: screen }).click()
  }

  async openTable(name: string) {
    await this.show('Tables')
    await this.button(name, this.page.getByRole('navigation', { name: 'Tables' })).click()
    await expect(this.page.getByRole('grid', { name })).toBeVisible()
  }

  /** A cell of the grid in view. Rows count from 1. */
  cell(row: number, column: string) {
    return this.page.getByRole('grid').locator(`[aria-rowindex="${row + 1}"] [data-column="${column}"]`)
  }

  /** Types over a cell, and waits until the change is stored. */
  async edit(row: number, column: string, text: string) {
    const stored = this.page.waitForResponse('**/call/Edit')
    await this.cell(row, column).click()
    await this.page.keyboard.type(`${text}\n`)
    await stored
  }

  async openSample() {
    await this.button(/Try a sample/).click()
    await this.openTable('items')
    const [sample] = await this.call('Databases')
    return sample?.name ?? ''
  }

  /** Joins without the dialogs, and opens the database. */
  async join(inviter: Device, db: string) {
    await this.call('Join', 'join', (await inviter.call('Invite', db, 'editor')).code)
    await this.page.getByRole('list', { name: 'Databases' }).getByText(db, { exact: true }).click()
    await expect(this.freshness).toHaveAttribute('data-state', 'synced')
  }

  checkAccessibility(name: string) {
    return checkAccessibility(this.page, name)
  }
}

async function addressOf(host: ChildProcess & { stdout: NodeJS.ReadableStream }) {
  for await (const line of createInterface(host.stdout)) {
    if (line.startsWith('ready ')) return line.slice('ready '.length)
  }
  throw new Error('browserhost ended before it was ready')
}

/** Gives a test `start`, which starts a device on loopback with mDNS off. Any error in a page fails the test. */
export const test = base.extend<{ start: (name: string, network?: string[]) => Promise<Device> }>({
  start: async ({ browser }, use, info) => {
    const cleanups: (() => Promise<void>)[] = []
    const errors: string[] = []
    await use(async (name, network = ['--no-mdns', '--listen', '/ip4/127.0.0.1/tcp/0']) => {
      const folder = mkdtempSync(join(tmpdir(), 'doltswarm-'))
      const host = spawn(HOST, [
        '--dir',
        join(folder, 'data'),
        '--assets',
        join(FRONTEND, 'dist'),
        '--name',
        name,
        ...network,
      ])
      await once(host, 'spawn')
      let log = ''
      host.stderr.on('data', (text: Buffer) => (log += text.toString()))
      const page = await (await browser.newContext()).newPage()
      cleanups.push(async () => {
        if (info.errors.length > 0) await page.screenshot({ path: info.outputPath(`${name}.png`) })
        if (info.errors.length > 0) await info.attach(`log of ${name}`, { body: log })
        await page.context().close()
        if (host.kill('SIGKILL')) await once(host, 'exit')
        rmSync(folder, { recursive: true })
      })
      page.on('pageerror', (error) => errors.push(`${name}: ${error.message}`))
      page.on('console', (message) => message.type() === 'error' && errors.push(`${name}: ${message.text()}`))
      await page.goto(await addressOf(host))
      return new Device(page, folder, host)
    })
    const seen = [...errors]
    for (const cleanup of cleanups) await cleanup()
    expect(seen).toEqual([])
  },
})

/** Two devices that share the sample, each with its items in view. */
export async function pair(start: (name: string) => Promise<Device>) {
  const [desk, van] = await Promise.all([start('Front desk'), start('Van 2')])
  const db = await desk.openSample()
  await van.join(desk, db)
  await van.openTable('items')
  return { desk, van, db }
}

/** Runs `work` while one device is paused, then lets it catch up. */
export async function apart(away: Device, staying: Device, work: () => Promise<unknown>) {
  await away.call('Pause')
  await work()
  for (const device of [away, staying]) await device.finalized()
  await away.call('Resume')
  await expect(away.freshness).toHaveAttribute('data-state', 'synced')
}
