// Retakes the pictures in docs/images from the sample database: npm run screenshots
import { expect } from '@playwright/test'
import { join } from 'node:path'
import { apart, FRONTEND, pair, test } from './device'

test('takes the pictures for the docs', async ({ start }) => {
  const { desk, van, db } = await pair(start)
  const { page } = desk
  const shoot = async (name: string) => {
    await page.mouse.move(800, 2)
    await page.screenshot({ path: join(FRONTEND, '../docs/images', `${name}.png`) })
  }
  const store = await start('Yard')
  await store.join(desk, db)
  await store.openTable('items')
  await store.edit(6, 'quantity', '+40')
  await expect(van.cell(6, 'quantity')).toHaveText('43')

  await apart(van, desk, async () => {
    await desk.edit(3, 'quantity', '36')
    await van.edit(11, 'quantity', '--2')
    await store.edit(8, 'unit_cost', '6.40')
    await van.edit(3, 'quantity', '31')
    await desk.edit(4, 'reorder_at', '15')
    await van.edit(13, 'quantity', '--6')
    await store.edit(5, 'unit', 'bag')
    await expect(desk.cell(5, 'unit')).toHaveText('bag')
    await van.edit(5, 'unit', 'tub')
  })
  await expect(page.getByRole('img', { name: 'In a conflict' })).toHaveCount(2)
  await expect(desk.freshness).toHaveAttribute('data-state', 'synced')

  await desk.show('Conflicts')
  await page.getByRole('radio', { name: 'Take parked' }).click()
  await expect(page.getByRole('region', { name: 'Result' })).toContainText('31')
  await shoot('conflicts')
  await desk.button('Settle').click()
  await expect(page.getByText('Open (1)')).toBeVisible()

  await desk.show('History')
  await page.getByRole('option', { name: 'Parked' }).filter({ hasNotText: 'Took' }).click()
  await expect(desk.button('See the conflict')).toBeVisible()
  await shoot('history')

  await desk.show('Tables')
  await desk.cell(7, 'name').click()
  await van.edit(9, 'quantity', '--4')
  await expect(desk.cell(9, 'quantity')).toHaveText('46')
  await shoot('tables')

  await van.call('Pause')
  await desk.edit(7, 'quantity', '+12')
  await desk.show('Members')
  await expect(page.getByRole('row', { name: 'Van 2' })).toContainText(/Last seen.*1 change to receive/)
  await expect(page.getByRole('row', { name: 'Yard' })).toContainText('Has every change')
  await shoot('members')
})
