import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/**
 * The content security policy refuses a style element. CodeMirror's style loader can use a constructed sheet, which is
 * allowed, but chooses that only in a shadow root.
 */
const constructedSheets: Plugin = {
  name: 'constructed-sheets',
  transform: {
    filter: { id: /style-mod\.js$/ },
    handler(code) {
      if (!code.includes('!root.head && ')) this.error('style-mod has changed how it chooses a constructed sheet.');
      return code.replace('!root.head && ', '');
    },
  },
};

export default defineConfig({
  plugins: [react(), constructedSheets],
  build: {
    outDir: '../dist/portal',
    emptyOutDir: true,
    license: { fileName: 'third-party-notices.md' },
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    // What the first page may weigh is measured, compressed, by bench/portal.ts.
    chunkSizeWarningLimit: 700,
    // React Flow carries a note for React's compiler, which means nothing in a bundle.
    rolldownOptions: { onLog: (level, log, show) => log.code !== 'MODULE_LEVEL_DIRECTIVE' && show(level, log) },
    // The first releases with light-dark().
    cssTarget: ['chrome123', 'firefox120', 'safari17.5'],
  },
  server: { proxy: { '/api': { target: 'http://127.0.0.1:8787', ws: true } } },
});
