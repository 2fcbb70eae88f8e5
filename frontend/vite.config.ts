import react from '@vitejs/plugin-react'
import { defineConfig } from 'vitest/config'

// public/.gitkeep is copied into dist on every build, because Go's embed needs the folder to exist.
export default defineConfig({
  plugins: [react()],
  build: {
    target: ['chrome111', 'safari16.4'],
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 900,
    reportCompressedSize: false,
  },
  test: { include: ['src/**/*.test.ts'] },
})
