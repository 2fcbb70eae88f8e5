import { expect } from '@playwright/test'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pair, test } from './device'

test('completes, runs, pages, charts, exports and cancels SQL', async ({ start }) => {
  const { desk, van, db } = await pair(start)
  const { page } = desk
  await desk.show('SQL')
  const editor = page.getByRole('textbox', { name: 'SQL' })
  const run = async (script: string) => {
    await editor.fill(script)
    await desk.button('Run').click()
  }

  await editor.pressSequentially('SELECT * FROM supp')
  await expect(page.getByRole('option', { name: 'suppliers' })).toBeVisible()

  await run('SELECT a.id, b.id FROM items a, items b ORDER BY 1, 2')
  await expect(page.getByText('3,600 rows')).toBeVisible()
  await page.getByRole('grid').press('Control+End')
  await expect(desk.cell(3600, '1')).toHaveText('60')

  await run('SELECT 1;\nSELECT nothing FROM items')
  await expect(page.getByRole('alert')).toContainText(/Line 2: .*nothing/)

  await run('SELECT SLEEP(200)')
  await desk.button('Cancel').click()
  await expect(page.getByRole('alert')).toHaveText('Cancelled.')

  // An open transaction is still shown after the database was closed.
  await run("BEGIN; UPDATE items SET unit = 'crate' WHERE id = 1")
  await expect(desk.button('Commit')).toBeVisible()
  await desk.button('All databases').click()
  await page.getByRole('list', { name: 'Databases' }).getByText(db, { exact: true }).click()
  await desk.show('SQL')
  await desk.button('Commit').click()
  await expect(van.cell(1, 'unit')).toHaveText('crate')
  await expect(desk.button('Commit')).toBeHidden()

  await run(
    'SET @least = 1;\nSELECT s.name, COUNT(*) AS items\nFROM items i JOIN suppliers s ON s.id = i.supplier_id\nWHERE i.id >= @least GROUP BY s.name ORDER BY s.name',
  )
  await expect(desk.cell(1, '0')).toHaveText('Alder Fixings')
  await desk.checkAccessibility('sql')
  await page.getByText('Chart', { exact: true }).click()
  await expect(page.getByRole('img', { name: 'Chart of items by name' })).toBeVisible()
  await desk.checkAccessibility('sql-chart')

  const file = join(desk.folder, 'result.csv')
  await desk.answerDialogs(file)
  await desk.button('Export…').click()
  await desk.dialog.getByLabel('CSV').check()
  await desk.submit('Export…')
  expect(readFileSync(file, 'utf8')).toContain('Alder Fixings,10')

  await page.reload()
  await desk.button('SELECT SLEEP(200)').click()
  await expect(editor).toHaveText('SELECT SLEEP(200)')
})
