import { expect } from '@playwright/test'
import { pair, test } from './device'

test('filters the history, shows a change, goes back to it and reverts it', async ({ start }) => {
  const { desk, van, db } = await pair(start)
  const { page } = desk
  await van.edit(1, 'unit', 'bag')
  await expect(desk.cell(1, 'unit')).toHaveText('bag')
  await desk.edit(2, 'unit', 'tub')
  await desk.sql(
    db,
    Array.from({ length: 120 }, (_, i) => `UPDATE suppliers SET lead_days = ${100 + i} WHERE id = 1`).join(';'),
  )

  await desk.show('History')
  const changes = page.getByRole('listbox').getByRole('option')
  const panel = page.getByRole('complementary', { name: 'Selected change' })
  await expect(panel.getByRole('cell')).toHaveText(['218', '219'])
  await page.getByRole('listbox').press('ArrowDown')
  await expect(panel.getByRole('cell')).toHaveText(['217', '218'])
  await page.keyboard.press('End')
  await expect(panel).toContainText('No rows changed.')
  await expect(changes.last()).toBeInViewport()

  await page.getByLabel('Member').selectOption('Van 2')
  await page.getByLabel('Table', { exact: true }).selectOption('items')
  await page.getByLabel('Time').selectOption('Between dates…')
  await page.getByLabel('To', { exact: true }).fill('2001-01-01')
  await desk.checkAccessibility('history-empty')
  await expect(page.getByText('No changes match')).toBeVisible()
  await page.getByLabel('Time').selectOption('Last hour')
  await expect(changes).toHaveCount(1)
  await changes.click()
  await expect(panel.getByRole('cell')).toHaveText(['box', 'bag'])
  await panel.getByText('The SQL that ran').click()
  await expect(panel).toContainText(/UPDATE .*items/)

  await desk.button('View the data as of then').click()
  await expect(desk.cell(1, 'unit')).toHaveText('bag')
  await expect(desk.cell(2, 'unit')).toHaveText('box')
  await expect(desk.button('Add row')).toBeHidden()
  await desk.checkAccessibility('as-of')
  await desk.button('Back to now').click()
  await expect(desk.cell(2, 'unit')).toHaveText('tub')

  await desk.show('History')
  await desk.button('Revert…').click()
  await desk.submit('Revert')
  await expect(van.cell(1, 'unit')).toHaveText('box')
})
