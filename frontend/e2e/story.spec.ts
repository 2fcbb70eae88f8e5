import { expect } from '@playwright/test'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { FRONTEND, test, type Device } from './device'

const CHINOOK = join(process.env.CHINOOK_DIR ?? join(FRONTEND, '../../shared/data/chinook'), 'Chinook_Sqlite.sqlite')

async function openChinook(device: Device) {
  await device.answerDialogs(CHINOOK)
  await device.button(/Open a file/).click()
  await expect(device.dialog).toContainText('15,607 rows in 11 tables')
  await device.dialog.getByLabel('Name of the new database').fill('music')
  await device.checkAccessibility('import-sqlite')
  await device.submit('Import')
  expect(await device.sql('music', 'SELECT COUNT(*), SUM(Total) FROM Invoice')).toEqual([['412', '2328.60']])
  return { db: 'music', table: 'Customer', first: 'FirstName', second: 'LastName', base: 'Bjørn' }
}

async function openSample(device: Device) {
  return { db: await device.openSample(), table: 'items', first: 'name', second: 'unit', base: 'Hex nut M8' }
}

test('two laptops share a database, work apart, and settle a conflict', async ({ start }) => {
  const [a, b] = await Promise.all([start('Front desk'), start('Van 2')])
  const { db, table, first, second, base } = await (existsSync(CHINOOK) ? openChinook(a) : openSample(a))

  await test.step('B joins by invite', async () => {
    await a.button('Invite').click()
    await a.button('Make an invite').click()
    const code = await a.dialog.getByLabel('Invite code').inputValue()
    await b.button(/^Join/).click()
    await b.dialog.getByLabel('Invite code').fill(code)
    await expect(b.dialog).toContainText(`An invite to ${db}`)
    // The join cannot finish while the inviter sleeps, so its progress is sure to show.
    a.sleep()
    await b.button('Join', b.dialog).click()
    await expect(b.dialog.getByRole('progressbar')).toBeVisible()
    a.wake()
    await expect(a.dialog).toContainText('Van 2 joined')
    await a.checkAccessibility('invite')
    await a.submit('Done')
    for (const device of [a, b]) {
      await device.openTable(table)
      await expect(device.freshness).toContainText('Up to date with everyone')
    }
  })

  await test.step('an edit on A appears on B', async () => {
    await a.edit(1, first, 'Live')
    await expect(b.cell(1, first)).toHaveText('Live')
    await expect(b.cell(1, first).locator('[data-flash]')).toBeAttached()
  })

  await test.step('each loses the other, says so, and keeps working', async () => {
    b.sleep()
    await expect(a.freshness).toHaveAttribute('data-state', 'offline')
    await a.edit(2, first, 'Only A')
    await a.edit(3, first, 'Cell of A')
    await a.edit(4, first, 'Said A')
    await expect(a.freshness).toContainText('3 changes only here')
    await expect(a.freshness).toContainText(/Van 2 last seen .* ago/)
    await expect(a.page.getByText(/last had everyone’s changes .* ago/).filter({ visible: true })).toBeVisible()
    await a.freshness.click()
    await a.checkAccessibility('offline')
    await a.page.keyboard.press('Escape')
    await a.finalized()

    a.sleep()
    b.wake()
    await expect(b.freshness).toHaveAttribute('data-state', 'offline')
    await expect(b.cell(4, first)).toHaveText(base)
    await b.edit(5, first, 'Only B')
    await b.edit(3, second, 'Cell of B')
    await b.edit(4, first, 'Said B')
    await expect(b.freshness).toContainText('3 changes only here')
    await b.finalized()
  })

  await test.step('all merges but one change', async () => {
    a.wake()
    await expect(b.page.getByText(`A change of yours in ${db} was parked`)).toBeVisible()
    for (const device of [a, b]) {
      await expect(device.cell(2, first)).toHaveText('Only A')
      await expect(device.cell(5, first)).toHaveText('Only B')
      await expect(device.cell(3, first)).toHaveText('Cell of A')
      await expect(device.cell(3, second)).toHaveText('Cell of B')
      await expect(device.cell(4, first)).toHaveText('Said A')
      await expect(device.page.getByRole('img', { name: 'In a conflict' })).toHaveCount(1)
    }
    await b.checkAccessibility('tables-parked')
    await b.button('Review conflicts').click()
    await expect(b.button('Review conflicts')).toBeHidden()
    await a.show('Conflicts')
    for (const { page } of [a, b]) {
      await expect(page.getByRole('row', { name: first }).getByRole('cell')).toHaveText([base, 'Said A', 'Said B'])
      await expect(page.getByRole('columnheader', { name: 'Current' })).toContainText(/Front desk, .*\d\d:\d\d/)
      await expect(page.getByRole('columnheader', { name: 'Parked' })).toContainText(/Van 2, .*\d\d:\d\d/)
    }

    await a.show('History')
    const graph = a.page.getByTestId('graph')
    await expect(graph.locator('[data-node="parked"]')).toHaveCount(1)
    await expect(graph.locator('[data-node="join"]').first()).toBeVisible()
    await expect(graph.locator('[data-edge="join"]')).not.toHaveCount(0)
    await a.checkAccessibility('history')
  })

  await test.step('B takes the parked change', async () => {
    await b.page.getByRole('radio', { name: 'Take parked' }).click()
    await expect(b.page.getByRole('region', { name: 'Result' }).getByRole('cell')).toHaveText(['Said A', 'Said B'])
    await b.checkAccessibility('conflict')
    await b.button('Settle').click()
    await a.show('Conflicts')
    for (const device of [a, b]) {
      await expect(device.page.getByText('No conflicts')).toBeVisible()
      await device.show('Tables')
      await expect(device.cell(4, first)).toHaveText('Said B')
    }
    await expect(async () => {
      const [onA, onB] = await Promise.all([a.status(), b.status()])
      expect(onA).toMatchObject({ root: onB.root, commit: onB.commit, tentative: 0, parked: 0 })
    }).toPass({ timeout: 45_000 })
  })
})
