import '@fontsource-variable/inter/wght.css'
import '@mantine/core/styles.css'
import '@mantine/notifications/styles.css'
import './ui/global.css'

import { createRoot } from 'react-dom/client'
import { loadPreferences } from './api/preferences'
import { followBackend } from './api/queries'
import { App } from './shell/App'
import { report } from './ui/errors'

const root = document.getElementById('root')
if (!root) throw new Error('the page has no root')

// A dropped file would otherwise replace the page.
for (const name of ['dragover', 'drop']) window.addEventListener(name, (event) => event.preventDefault())

followBackend()
await loadPreferences().catch(report('Your settings could not be read'))
createRoot(root).render(<App />)
