import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { guidePageFor, guidePages } from '../../dashboard/routes/shell/guide-pages.ts';
import { markdownFiles, readPage } from './markdown.ts';

const pages = new Map(markdownFiles.map((file) => [file, readPage(file)]));
const targetsOf = (file) => pages.get(file).links.map(({ target }) => target);

test('every relative link, picture and anchor leads somewhere', () => {
  const resolves = ({ target, anchor }) =>
    existsSync(target) && (!anchor || pages.get(target)?.anchors.includes(anchor));
  const broken = [...pages].flatMap(([file, { links }]) =>
    links.filter((link) => !resolves(link)).map(({ href }) => `${file}: ${href}`),
  );
  expect(pages.size).toBeGreaterThan(50);
  expect(broken).toEqual([]);
});

test("the manual's front page lists every page", () => {
  const listed = ['docs/README.md', ...targetsOf('docs/README.md')];
  expect(markdownFiles.filter((file) => file.startsWith('docs/') && !listed.includes(file))).toEqual([]);
});

test('every picture and sample file of the guide is used by a page', () => {
  const used = markdownFiles.flatMap(targetsOf);
  const files = ['docs/guide/images', 'docs/guide/samples'].flatMap((folder) =>
    readdirSync(folder).map((name) => `${folder}/${name}`),
  );
  expect(files.filter((file) => !used.includes(file))).toEqual([]);
});

test("the portal's Help links lead to pages of the guide", () => {
  expect(Object.values(guidePages).filter((name) => !pages.has(`docs/guide/${name}.md`))).toEqual([]);
});

test('each page of the portal has a page of the guide, and a tab may have its own', () => {
  const router = readFileSync('dashboard/routes/router.tsx', 'utf8');
  const sections = [...router.matchAll(/\('\/([\w-]+)/g)].map(([, section]) => section);
  expect(sections.length).toBeGreaterThan(10);
  expect(sections.filter((section) => !(section in guidePages))).toEqual([]);

  expect(guidePageFor('/library/orders', 'versions')).toBe('/docs/guide/compare-and-restore');
  expect(guidePageFor('/library/orders', 'lineage')).toBe('/docs/guide/upload-a-file');
  expect(guidePageFor('/settings')).toBe('/docs/guide/look-after-the-workspace');
  expect(guidePageFor('/settings', 'members')).toBe('/docs/guide/invite-colleagues');
  for (const path of ['/', '/constructor']) expect(guidePageFor(path)).toBe('/docs/guide/find-your-way');
});
