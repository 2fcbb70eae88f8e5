import { expect } from '@playwright/test'
import { apart, pair, test } from './device'

test('edits with typed editors, the keyboard and the clipboard', async ({ start }) => {
  const desk = await start('Front desk')
  const db = await desk.openSample()
  const { page } = desk
  const { keyboard } = page
  await expect(desk.cell(1, 'supplier_id')).toHaveText('Alder Fixings')
  await desk.checkAccessibility('tables')

  await test.step('text stays text, and a bad number stays in the editor', async () => {
    await desk.edit(1, 'name', '<b>=1+1</b>')
    await expect(desk.cell(1, 'name')).toHaveText('<b>=1+1</b>')
    await keyboard.press('ArrowRight')
    await keyboard.type('many\n')
    await expect(page.getByRole('alert')).toHaveText('“quantity” takes a number.')
    await desk.checkAccessibility('editor-number')
    await keyboard.press('Escape')
    await desk.edit(2, 'quantity', '--11')
    await expect(page.getByRole('alert')).toContainText('was not saved')
    await desk.button('Dismiss').click()
    await expect(desk.cell(2, 'quantity')).toHaveText('10')
  })

  await test.step('a link is picked by name, and a date from a calendar', async () => {
    await desk.cell(1, 'supplier_id').dblclick()
    await expect(page.getByRole('option')).toHaveCount(7)
    await desk.checkAccessibility('editor-link')
    await keyboard.type('fern\n')
    await expect(desk.cell(1, 'supplier_id')).toHaveText('Fernhill Tools')
    await desk.cell(1, 'last_counted').dblclick()
    await expect(desk.button('12 November 2026')).toBeVisible()
    await desk.checkAccessibility('editor-date')
    await desk.button('12 November 2026').click()
    await expect
      .poll(() => desk.sql(db, 'SELECT supplier_id, last_counted FROM items WHERE id = 1'))
      .toEqual([['6', '2026-11-12']])
  })

  await test.step('a pasted range is one change, which can be undone and redone', async () => {
    const before = (await desk.status()).events
    await desk.call('CopyText', '1.50\tDunmore Safety Wear\r\n2,25\t5\r\n')
    await desk.cell(3, 'unit_cost').click()
    await keyboard.press('Control+v')
    await expect(desk.cell(4, 'supplier_id')).toHaveText('Eastgate Packaging')
    expect((await desk.status()).events).toBe(before + 1)
    await keyboard.press('Shift+ArrowDown')
    await keyboard.press('Shift+ArrowRight')
    await keyboard.press('Control+c')
    await expect.poll(() => desk.call('PasteText')).toBe('1.50\tDunmore Safety Wear\n2.25\tEastgate Packaging')
    await keyboard.press('Control+z')
    await expect(desk.cell(3, 'unit_cost')).toHaveText('9.20')
    await keyboard.press('Control+y')
    await expect(desk.cell(3, 'unit_cost')).toHaveText('1.50')
  })

  await test.step('a row is added and deleted', async () => {
    await desk.button('Add row').click()
    await keyboard.type('FIX-101\n')
    await expect(page.getByText('Fill in name.')).toBeVisible()
    await desk.checkAccessibility('new-row')
    await keyboard.type('Ladder\n')
    await expect(page.getByText(/not saved yet.*FIX-101/)).toBeVisible()
    await desk.call('CopyText', 'NEW-1')
    await keyboard.press('Control+v')
    await page.getByLabel('Edit sku').press('Enter')
    await expect(desk.cell(61, 'name')).toHaveText('Ladder')
    await expect(page.getByText('61 rows')).toBeVisible()
    await expect(page.getByRole('img', { name: 'New row' })).toBeInViewport()
    await desk.cell(61, 'name').click({ button: 'right' })
    await desk.checkAccessibility('cell-menu')
    await page.getByRole('menuitem', { name: 'Delete 1 row' }).click()
    await desk.submit('Delete')
    await expect(page.getByText('60 rows')).toBeVisible()
  })

  await test.step('rows are searched, filtered and sorted, and have a history', async () => {
    await page.getByLabel('Search this table').fill('greystone')
    await expect(page.getByText('7 matching rows')).toBeVisible()
    await desk.menu('quantity', 'Filter by this column')
    await page.getByLabel('Condition').selectOption('is less than')
    await page.getByLabel('Value', { exact: true }).fill('10')
    await expect(page.getByText('3 matching rows')).toBeVisible()
    await desk.menu('quantity', 'Sort highest first')
    await expect(desk.cell(1, 'name')).toHaveText('Silicone sealant, clear')
    await desk.edit(1, 'unit', 'tube')
    await desk.cell(1, 'unit').click()
    await desk.button('Row history').click()
    await expect(page.getByRole('complementary', { name: 'Row history' })).toContainText('unit: each → tube')
    await desk.checkAccessibility('filter-and-row-history')
  })
})

test('a colleague’s changes never disturb typing, and amounts add up', async ({ start }) => {
  const { desk, van, db } = await pair(start)
  await desk.cell(3, 'name').click()
  await desk.page.keyboard.type('Typed')
  await van.sql(db, "DELETE FROM items WHERE id = 1; UPDATE items SET name = 'Theirs' WHERE id = 3")
  await expect(desk.page.getByRole('alert')).toHaveText('Someone has just changed this cell to Theirs.')
  await desk.page.keyboard.type(' on\n')
  await expect(desk.dialog.getByRole('cell')).toHaveText(['name', 'Hex bolt M8 x 40 mm', 'Theirs', 'Typed on'])
  await desk.checkAccessibility('stale-save')
  await desk.submit('Save mine')
  await expect.poll(() => van.sql(db, "SELECT id FROM items WHERE name = 'Typed on'")).toEqual([['3']])

  await apart(van, desk, async () => {
    await desk.edit(1, 'quantity', '+5')
    await van.edit(1, 'quantity', '--2')
  })
  for (const device of [desk, van]) await expect(device.cell(1, 'quantity')).toHaveText('13')

  await test.step('an amount in an empty cell is not taken for a value', async () => {
    await desk.sql(db, 'ALTER TABLE items MODIFY reorder_at INT NULL; UPDATE items SET reorder_at = NULL WHERE id = 2')
    await expect(desk.cell(1, 'reorder_at')).not.toHaveText(/\d/)
    await desk.edit(1, 'reorder_at', '+5')
    await expect(desk.cell(1, 'reorder_at')).toHaveText('5')
    const { events } = await desk.call('Events', db, { limit: 1 })
    expect((await desk.call('Event', db, events?.[0]?.id ?? '')).statements?.join()).toContain('+ 5')
  })

  await test.step('a key meant for a row that has gone does not reach the next', async () => {
    await desk.cell(8, 'reorder_at').click()
    await van.sql(db, 'DELETE FROM items WHERE id = 9')
    await expect(desk.page.getByText('58 rows')).toBeVisible()
    await desk.page.keyboard.press('Delete')
    await expect(desk.page.getByRole('alert')).toContainText('select them again')
    await expect(desk.cell(8, 'reorder_at')).toHaveText(/\d/)
  })
})

test('designs a table without SQL, and keeps values exactly', async ({ start }) => {
  const desk = await start('Front desk')
  const { page, dialog } = desk
  await desk.button(/New database/).click()
  await dialog.getByLabel('Name').fill('survey')
  await desk.submit('Create')
  await expect(page.getByText('No tables yet')).toBeVisible()
  await desk.button('New table').click()
  await dialog.getByLabel('Table name').fill('Site `visits`')
  for (const [name, kind] of Object.entries({ Count: 'Whole number', Done: 'Yes or no', Photo: 'Binary' })) {
    await desk.button('Add column', dialog).click()
    await dialog.getByLabel('Column name').last().fill(name)
    await dialog.getByLabel('Holds').last().selectOption(kind)
  }
  await desk.checkAccessibility('new-table')
  await desk.submit('Create table')

  await desk.call('CopyText', '007\t9007199254740993\tyes\t0x00ff\nb\t\tno\t\n')
  await desk.button('Add row').click()
  await page.keyboard.press('Control+v')
  await expect(desk.cell(1, 'Count')).toHaveText('9007199254740993')
  await desk.cell(2, 'Name').dblclick()
  await page.keyboard.press('Backspace')
  await page.keyboard.press('Tab')
  await page.keyboard.press('Tab')
  await page.keyboard.press('Space')
  await expect
    .poll(() => desk.sql('survey', 'SELECT Name, Count, Done, HEX(Photo) FROM `Site ``visits``` ORDER BY id'))
    .toEqual([
      ['007', '9007199254740993', '1', '00FF'],
      ['', null, '1', null],
    ])

  await desk.button('Add column').click()
  await dialog.getByLabel('Column name').fill('Weather')
  await dialog.getByLabel('Holds').selectOption('Choice from a list')
  await dialog.getByPlaceholder('Type, then Enter').pressSequentially('dry,wet,')
  await desk.checkAccessibility('add-column')
  await desk.submit('Add column')
  await desk.edit(1, 'Weather', 'w')
  await desk.menu('Weather', 'Change column')
  await dialog.getByLabel('Column name').fill('Sky')
  await desk.submit('Save')
  await expect(desk.cell(1, 'Sky')).toHaveText('wet')
  await desk.menu('Photo', 'Delete column')
  await desk.submit('Delete column')
  await expect(desk.button('Photo')).toBeHidden()
  await desk.call('CopyText', Array.from({ length: 500 }, (_, i) => `site ${i}\t${i}`).join('\n'))
  await desk.button('Add row').click()
  await page.keyboard.press('Control+v')
  await expect(page.getByText('502 rows')).toBeVisible()
  await desk.menu('Table options', 'Rename table')
  await dialog.getByLabel('Name').fill('visits')
  await desk.submit('Rename')
  await expect(page.getByRole('grid', { name: 'visits', exact: true })).toBeVisible()
  await desk.menu('Table options', 'Delete table')
  await desk.submit('Delete table')
  await expect(page.getByText('No tables yet')).toBeVisible()
})

test('reaches every row of a table that is taller than a browser allows', async ({ start }) => {
  const rows = Number(process.env.GRID_ROWS ?? 300_000)
  const desk = await start('Front desk')
  const db = await desk.openSample()
  await desk.sql(
    db,
    `CREATE TABLE big (n INT PRIMARY KEY);
     INSERT INTO big WITH RECURSIVE k (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM k WHERE i < 999)
     SELECT a.i * 1000 + b.i + 1 FROM k a, k b WHERE a.i < ${rows / 1000}`,
  )
  await desk.openTable('big')
  await desk.cell(1, 'n').click()
  await desk.page.keyboard.press('Control+End')
  await expect(desk.cell(rows, 'n')).toHaveText(String(rows))
  await expect(desk.cell(rows, 'n')).toBeInViewport({ ratio: 0.9 })
  await desk.page.mouse.wheel(0, -3000)
  await expect(desk.cell(rows - 100, 'n')).toBeInViewport()
  await desk.page
    .getByRole('grid')
    .locator('..')
    .evaluate((scroller) => {
      scroller.scrollTo({ top: (scroller.scrollHeight - scroller.clientHeight) / 2 })
    })
  await expect(desk.cell(rows / 2, 'n')).toHaveText(String(rows / 2))
  await expect(desk.cell(rows / 2, 'n')).toBeInViewport()
  await desk.show('Members')
  await desk.show('Tables')
  await expect(desk.cell(rows / 2, 'n')).toBeInViewport()
  expect(await desk.page.getByRole('row').count()).toBeLessThan(50)
})
