import js from '@eslint/js'
import reactHooks from 'eslint-plugin-react-hooks'
import { defineConfig } from 'eslint/config'
import tseslint from 'typescript-eslint'

/** Imports point down: shell, screens, device, and then grid, ui and api. */
const mayNotImport = (folders, above) => ({
  files: folders.map((folder) => `src/${folder}/**`),
  rules: {
    'no-restricted-imports': [
      'error',
      { patterns: [{ regex: `^(\\.\\./)+(${above.join('|')})/`, message: 'Imports point down.' }] },
    ],
  },
})

export default defineConfig(
  { ignores: ['dist', 'wailsjs', 'test-results', 'playwright-report', 'eslint.config.js'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  { files: ['src/**'], ...reactHooks.configs.flat.recommended },
  mayNotImport(['screens'], ['shell']),
  mayNotImport(['device'], ['shell', 'screens']),
  mayNotImport(['grid', 'ui', 'api'], ['shell', 'screens', 'device']),
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      'no-restricted-syntax': [
        'error',
        { selector: 'JSXAttribute[name.name="dangerouslySetInnerHTML"]', message: "Users' text stays text." },
      ],
    },
  },
)
