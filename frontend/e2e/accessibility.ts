import { expect, type Page } from '@playwright/test'
import axe from 'axe-core'
import { join } from 'node:path'

/** Runs in the page. Only the findings are described and sent back, which is most of axe's cost. */
async function seriousFindings(runOnly: string[] | undefined) {
  const inPage = (window as unknown as { axe: typeof axe }).axe
  const dialog = document.querySelector('[aria-modal="true"]')
  const context = {
    include: dialog?.checkVisibility() ? dialog : document.documentElement,
    // Rows further down a grid are like the first, and checking them is slow.
    exclude: '[role="grid"] [role="row"]:nth-child(n + 7)',
  }
  const { violations } = await inPage.run(context, { runOnly, resultTypes: ['violations'] })
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary ?? ''}`))
}

/** Fails on any serious finding of axe, in either theme. With SCREENSHOTS set to a folder, it saves both. */
export async function checkAccessibility(page: Page, name: string) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source)
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme })
    await page.locator(`html[data-mantine-color-scheme="${colorScheme}"]`).waitFor()
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) })
    // Only colours differ between the themes.
    const found = await page.evaluate(seriousFindings, colorScheme === 'dark' ? ['color-contrast'] : undefined)
    expect.soft(found, `${name}, ${colorScheme}`).toEqual([])
  }
}
