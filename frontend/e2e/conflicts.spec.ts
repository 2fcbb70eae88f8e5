import { expect } from '@playwright/test'
import { apart, pair, test } from './device'

test('settles conflicts in every way, by keyboard and in bulk', async ({ start }) => {
  const { desk, van, db } = await pair(start)
  const { page } = desk
  const each = (set: string) => [1, 2, 3, 4, 5, 6, 7].map((id) => `UPDATE items SET ${set} WHERE id = ${id}`).join(';')
  await apart(van, desk, async () => {
    await desk.sql(db, each("unit = 'desk'"))
    await desk.sql(db, 'UPDATE items SET reorder_at = 1 WHERE id = 60')
    await van.sql(db, each("unit = 'van'"))
    await van.sql(db, "UPDATE items SET unit = 'later' WHERE id = 2")
  })
  const units = async () => (await van.sql(db, 'SELECT unit FROM items WHERE id <= 7 ORDER BY id'))?.flat()
  const select = async (name: string) => {
    await page.getByRole('navigation', { name: 'Conflicts' }).getByRole('button', { name }).click()
    await expect(page.getByRole('table', { name })).toBeVisible()
  }
  const settle = async (left: number) => {
    await page.keyboard.press('Control+Enter')
    await expect(page.getByText(`Open (${left})`)).toBeVisible()
  }
  await desk.show('Conflicts')
  await expect(page.getByText('Open (7)')).toBeVisible()

  await select('Wood screw 4 x 30 mm')
  await page.keyboard.press('k')
  await expect(page.getByText('The data stays as it is now.')).toBeVisible()
  await settle(6)

  await select('Wood screw 5 x 60 mm')
  await expect(page.getByRole('note')).toContainText('1 later change')
  await page.keyboard.press('t')
  await desk.checkAccessibility('conflict-follower')
  await settle(5)

  await select('Hex bolt M8')
  await page.keyboard.press('c')
  await page.getByLabel('Value for unit').selectOption('Other…')
  await page.getByLabel('Other value for unit').fill('both')
  await expect(page.getByRole('region', { name: 'Result' })).toContainText('both')
  await desk.checkAccessibility('conflict-cells')
  await settle(4)

  await select('Hex nut M8')
  await page.keyboard.press('r')
  await settle(3)

  await select('Flat washer M8')
  await page.keyboard.press('s')
  await page.getByLabel('SQL to run').fill("UPDATE items SET unit = 'sql' WHERE id = 5")
  await settle(2)

  await page.getByLabel('Select all').check()
  await desk.menu('Settle selected', 'Take parked')
  await desk.submit('Take parked')
  await expect(page.getByText('No conflicts')).toBeVisible()
  await desk.checkAccessibility('conflicts-none')
  await expect.poll(units).toEqual(['desk', 'later', 'both', 'van', 'sql', 'van', 'van'])

  await page.getByText('Settled', { exact: true }).click()
  await select('Wood screw 4 x 30 mm')
  await desk.checkAccessibility('conflict-settled')
  await desk.button('Bring the change back…').click()
  await desk.submit('Bring it back')
  await expect.poll(async () => (await units())?.[0]).toBe('van')
})

test('explains clashes with a rule, a deletion and a design, and refuses what would break a rule', async ({
  start,
}) => {
  const { desk, van, db } = await pair(start)
  const { page } = desk
  await apart(van, desk, async () => {
    await desk.sql(
      db,
      "UPDATE items SET sku = 'X-1' WHERE id = 1; DELETE FROM items WHERE id = 9; ALTER TABLE suppliers DROP COLUMN town",
    )
    await van.sql(
      db,
      "UPDATE items SET sku = 'X-1' WHERE id = 2; UPDATE items SET unit = 'rod' WHERE id = 9; UPDATE suppliers SET town = 'York' WHERE id = 1",
    )
  })
  await desk.show('Conflicts')
  const list = page.getByRole('navigation', { name: 'Conflicts' })
  await expect(list).toContainText('Open (3)')

  await list.getByRole('button', { name: 'town' }).click()
  await expect(page.getByText('How the design of suppliers has changed since')).toBeVisible()
  await desk.checkAccessibility('conflict-design')

  await list.getByRole('button', { name: 'deleted' }).click()
  await expect(page.getByRole('row', { name: 'The row' }).getByRole('cell')).toHaveText(['Exists', 'Deleted', 'Exists'])
  await desk.checkAccessibility('conflict-deleted')

  await list.getByRole('button', { name: 'Wood screw' }).click()
  await expect(page.getByText('No two rows may share this value.')).toBeVisible()
  await page.keyboard.press('t')
  await expect(page.getByRole('region', { name: 'Result' }).getByRole('alert')).toBeVisible()
  await desk.checkAccessibility('conflict-unique')
  await page.keyboard.press('c')
  await page.getByLabel('Value for sku').selectOption('Other…')
  await page.getByLabel('Other value for sku').fill('X-2')
  await desk.button('Settle').click()
  await expect(van.cell(2, 'sku')).toHaveText('X-2')
})
