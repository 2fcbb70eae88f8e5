import { createTheme, type CSSVariablesResolver } from '@mantine/core'

/** Every ramp's shade 7 has a contrast of 4.5 or more with white, and shade 4 with the dark surfaces. */
export const theme = createTheme({
  fontFamily: '"Inter Variable", system-ui, sans-serif',
  fontSizes: { xs: '0.75rem', sm: '0.84375rem', md: '0.9375rem' },
  headings: {
    fontWeight: '650',
    sizes: { h1: { fontSize: '1.625rem' }, h2: { fontSize: '1.125rem' }, h3: { fontSize: '0.9375rem' } },
  },
  primaryColor: 'blue',
  primaryShade: 7,
  defaultRadius: 6,
  black: '#1b2230',
  cursorType: 'pointer',
  respectReducedMotion: true,
  // prettier-ignore
  colors: {
    blue: ['#f0f4ff', '#e2eaff', '#c7d6fe', '#a9c0fc', '#8dabf9', '#688ef3', '#4570e8', '#2f59d6', '#2648b0', '#203b8c'],
    green: ['#eefaf2', '#dbf4e4', '#b6e8c9', '#8ad9aa', '#5fc98c', '#35ae6c', '#209257', '#177a48', '#12633a', '#0f502f'],
    yellow: ['#fff8e8', '#fdefcb', '#fbdf9b', '#f8cb67', '#f3b740', '#e09a18', '#bd7709', '#975a06', '#7c4908', '#643a08'],
    red: ['#fef2f1', '#fde3e1', '#fbc8c4', '#f9aba5', '#f68f87', '#ec5f56', '#da3e35', '#c02b24', '#9e231e', '#801f1b'],
    gray: ['#f7f8fa', '#f0f2f5', '#e5e8ed', '#dadee5', '#c8ced8', '#a0a8b6', '#737d8e', '#5a6475', '#404958', '#262d3a'],
    dark: ['#e4e7ed', '#c3c9d4', '#a3acbb', '#76808f', '#3d4452', '#303643', '#262b36', '#1c2029', '#171a21', '#111318'],
  },
  components: {
    Button: { defaultProps: { size: 'xs' }, styles: { root: { fontSize: 'var(--mantine-font-size-sm)' } } },
    ActionIcon: { defaultProps: { variant: 'subtle', color: 'gray', size: 30 } },
    Text: { defaultProps: { size: 'sm' } },
    List: { defaultProps: { size: 'sm' } },
    Badge: { defaultProps: { variant: 'light', tt: 'none', fw: 600 } },
    Menu: { defaultProps: { shadow: 'md', withInitialFocusPlaceholder: false } },
    Popover: { defaultProps: { shadow: 'md' } },
    Tooltip: { defaultProps: { openDelay: 350, events: { hover: true, focus: true, touch: false } } },
    Modal: {
      defaultProps: {
        padding: 'lg',
        overlayProps: { backgroundOpacity: 0.4 },
        closeButtonProps: { 'aria-label': 'Close' },
        closeOnClickOutside: false,
      },
      styles: { title: { fontWeight: 650, fontSize: '1.0625rem', overflowWrap: 'anywhere' } },
    },
    Notification: {
      styles: { description: { color: 'var(--mantine-color-text)', overflowWrap: 'anywhere' } },
      defaultProps: { withBorder: true, closeButtonProps: { 'aria-label': 'Dismiss' } },
    },
  },
})

/** Replaces the library's secondary colours, which are too faint to read. */
export const readableColors: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    '--mantine-color-dimmed': 'var(--mantine-color-gray-7)',
    '--mantine-color-placeholder': 'var(--mantine-color-gray-6)',
    '--mantine-color-error': 'var(--mantine-color-red-7)',
  },
  dark: {
    '--mantine-color-placeholder': 'var(--mantine-color-dark-2)',
    '--mantine-color-error': 'var(--mantine-color-red-4)',
    '--mantine-color-blue-light': '#28365c',
    '--mantine-color-green-light': 'var(--tint-added)',
    '--mantine-color-yellow-light': 'var(--tint-warning)',
    '--mantine-color-red-light': 'var(--tint-removed)',
    '--mantine-color-gray-light': 'var(--mantine-color-dark-5)',
  },
})
