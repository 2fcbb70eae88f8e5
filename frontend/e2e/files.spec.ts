import { expect } from '@playwright/test'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { test } from './device'

test('previews a messy file, updates from another, and reads its own workbook back', async ({ start }) => {
  const desk = await start('Front desk')
  const { page, dialog } = desk
  async function offer(name: string, text: string) {
    writeFileSync(join(desk.folder, name), text)
    await desk.answerDialogs(join(desk.folder, name))
  }

  await offer(
    'stock.csv',
    '\ufeffStock, spring\n\nCode;Item;Price;Counted;Shelf\n007;=1+1;1,50;01/02/2024;4\n\n012;<b>Nut</b>;12,25;03/04/2024;5\n',
  )
  await desk.button(/Open a file/).click()
  await expect(dialog.getByRole('cell', { name: '007' })).toBeVisible()
  await expect(desk.button('Import', dialog)).toBeDisabled()
  await desk.checkAccessibility('import-csv')
  await dialog.getByRole('radio', { name: '1 February 2024' }).check()
  await dialog.getByLabel('What tells rows apart').selectOption('Code')
  await dialog.getByLabel('Type of Shelf').selectOption('Text')
  await dialog.getByLabel('Name for Shelf').fill('Place')
  await desk.submit('Import')
  const stock = (db: string) => desk.sql(db, 'SELECT * FROM stock ORDER BY Code')
  expect(await stock('stock')).toEqual([
    ['007', '=1+1', '1.50', '2024-02-01', '4'],
    ['012', '<b>Nut</b>', '12.25', '2024-04-03', '5'],
  ])
  await expect(desk.cell(2, 'Item')).toHaveText('<b>Nut</b>')

  await offer('prices.csv', 'Code,Price\n020,3.00\n007,9.99\n')
  await desk.menu('Table options', 'Import into this table')
  await desk.button('Import', dialog).click()
  await expect(dialog.getByRole('alert')).toContainText(/line 3/i)
  expect(await stock('stock')).toHaveLength(2)
  await dialog.getByLabel('key is already in the table').selectOption('Update that row')
  await desk.submit('Import')
  await expect(desk.cell(1, 'Price')).toHaveText('9.99')
  await expect(page.getByText('3 rows', { exact: true })).toBeVisible()

  await desk.answerDialogs(join(desk.folder, 'copy.xlsx'))
  await desk.menu('Database stock', 'Export')
  await desk.checkAccessibility('export')
  await desk.submit('Export…')
  await desk.button('All databases').click()
  await desk.button(/Open a file/).click()
  await desk.submit('Import')
  expect(await stock('copy')).toEqual(await stock('stock'))

  await desk.button('All databases').click()
  await offer('broken.sqlite', 'not a database')
  await desk.button(/Open a file/).click()
  await expect(dialog.getByRole('alert')).toContainText('SQLite')
  expect(await desk.call('Databases')).toHaveLength(2)
})
