// For the Node scripts outside frontend/, which borrow its ESLint.
import js from '../frontend/node_modules/@eslint/js/src/index.js'

const globals = Object.fromEntries(Object.getOwnPropertyNames(globalThis).map((name) => [name, 'readonly']))

export default [js.configs.recommended, { languageOptions: { globals } }]
