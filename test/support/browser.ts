// Opens the built command's pages in Chromium. One browser serves a whole test file.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { Cloud } from '../stand-in/cloud';
import { useScratch } from './checking';

export const PHONE = { viewport: { width: 390, height: 844 } };

const executablePath = process.env.PATH.split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find(existsSync);
export const inChromium = executablePath ? describe : describe.skip;

export const textsOf = (page, selector) => page.locator(`${selector}:visible`).allInnerTexts();
export const countOf = (page) => page.getByRole('status').innerText();
export const colourOf = (page) => page.locator('h1').evaluate((heading) => getComputedStyle(heading).color);
export const heightOf = (page) => page.evaluate('document.documentElement.scrollHeight');
export const widthOf = (page) => page.evaluate('document.documentElement.scrollWidth');

export const topOf = async (page, selector) => (await page.locator(selector).boundingBox()).y;

export function usePages() {
  const scratch = useScratch();
  let browser;
  let count = 0;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ['--host-resolver-rules=MAP * ~NOTFOUND'] });
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  afterAll(() => browser.close());

  const save = (html) => `file://${scratch.save(`page-${count++}.html`, html)}`;

  /** The page that the command writes for an account which `fill` has made. */
  async function urlOf(args, { fill = undefined, settings = { readsPerSecond: 100_000 }, env = {} } = {}) {
    const cloud = await new Cloud().start();
    fill?.(cloud);
    const flags = ['--format', 'html', '--config', scratch.save(`settings-${count++}.json`, settings)];
    const { out } = await scratch.command([...args, ...flags], { endpoint: cloud.url, env });
    cloud.stop();
    return save(out);
  }

  /** Anything that the page asks for, or that goes wrong in it, is noted in `page.incidents`. */
  async function open(url, options = {}) {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(10_000);
    page.incidents = [];
    await page.route(/^https?:/, (route) => route.fulfill({ body: 'console' }));
    page
      .on('request', (request) => request.url() === url.split('#')[0] || page.incidents.push(request.url()))
      .on('dialog', () => page.incidents.push('dialog'))
      .on('pageerror', (error) => page.incidents.push(error.message))
      .on('console', (message) => page.incidents.push(message.text()));
    await page.goto(url);
    return page;
  }

  return { scratch, save, urlOf, open };
}
