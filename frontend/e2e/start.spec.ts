import { expect } from '@playwright/test'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { test } from './device'

test('renames, backs up, deletes and restores a database', async ({ start }) => {
  const desk = await start('Front desk')
  const { page, dialog } = desk
  await desk.button(/^Join/).click()
  await dialog.getByLabel('Invite code').fill('mistyped')
  await expect(dialog.getByLabel('Invite code')).toHaveAttribute('aria-invalid', 'true')
  await desk.checkAccessibility('join')
  await desk.submit('Cancel')

  const db = await desk.openSample()
  await desk.menu(`Database ${db}`, 'MySQL address')
  await desk.button('Copy').click()
  await expect.poll(() => desk.call('PasteText')).toMatch(/^mysql:\/\/.+:.+@127\.0\.0\.1:\d+\//)
  await desk.checkAccessibility('mysql')
  await desk.submit('Close')
  await desk.menu(`Database ${db}`, 'Check for damage')
  await expect(page.getByText('intact')).toBeVisible()

  await desk.button('All databases').click()
  await desk.checkAccessibility('start')
  await desk.menu(`Options for ${db}`, 'Rename')
  await dialog.getByLabel('Name').fill('depot')
  await desk.submit('Rename')
  await desk.answerDialogs(desk.folder)
  await desk.menu('Options for depot', 'Back up')
  await expect(page.getByText('Backed up to')).toBeVisible()

  await desk.menu('Options for depot', 'Delete')
  await expect(dialog.getByRole('alert')).toContainText('only')
  await desk.checkAccessibility('delete-database')
  await desk.submit('Delete')
  await expect(page.getByRole('list', { name: 'Databases' })).toBeHidden()

  await desk.answerDialogs(join(desk.folder, readdirSync(desk.folder).find((name) => name.includes('backup')) ?? ''))
  await desk.button('Restore a backup…').click()
  await desk.openTable('items')
  await expect(page.getByText('60 rows')).toBeVisible()

  await desk.menu('Settings', 'Dark')
  await expect.poll(() => desk.call('Preferences')).toMatchObject({ theme: 'dark' })
  await page.reload()
  await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'dark')
})
