import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser } from 'playwright-core';
import { afterAll, test as always, beforeAll, expect, onTestFinished } from 'vitest';
import { renderHtml } from '../src/formats/html/page.ts';
import { poisoned, richReport } from '../src/formats/html/sample.test-data.ts';
import { launchBrowser, NO_BROWSER } from './support/browser.ts';
import { scratchFolder } from './support/sandproof.ts';

const test = always.skipIf(NO_BROWSER);
const PHONE = { viewport: { width: 375, height: 700 } };

let browser: Browser;
beforeAll(async () => {
  if (!NO_BROWSER) browser = await launchBrowser();
});
afterAll(() => browser?.close());

async function open(report, options = {}, edit = (text) => text) {
  const file = join(scratchFolder(), 'report.html');
  writeFileSync(file, edit(renderHtml(report)));
  const url = pathToFileURL(file).href;
  const page = await browser.newPage(options);
  onTestFinished(() => page.close());
  const noise = [];
  page.on('console', (message) => noise.push(message.text()));
  page.on('pageerror', (error) => noise.push(error.message));
  page.on('request', (request) => request.url() === url || noise.push(request.url()));
  await page.goto(url);
  const texts = async (selector) =>
    (await page.locator(selector).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());
  return { page, noise, texts };
}

const unfold = (page) =>
  page.$$eval('details', (all) => {
    for (const details of all) details.open = true;
  });
const overflow = (page) => page.$eval('html', (root) => root.scrollWidth - root.clientWidth);

test('the page tells the whole report, failures first, with no request and nothing on the console', async () => {
  const { page, noise, texts } = await open(await richReport());
  expect((await texts('h2')).join(', ')).toBe(
    'Promises, Failed, Inconclusive, Essential, and not tested, Drift, Limits, Timelines, Not tested, Still assumed, Configuration, All checks',
  );
  expect((await texts('.promises .badge')).join(', ')).toBe(
    'Held, Undecided, Not tested, Broken, Not tested, Not tested, Not tested',
  );
  expect((await texts('#failed'))[0]).toMatch(/in \/run.*Owner platform team Response stop the rollout Fix --ipc none/);
  expect((await texts('#drift tbody tr'))[0]).toMatch(/Pass Fail .*accepted.IpcMode: none -> private/);
  expect((await texts('#not-tested'))[0]).toMatch(/effects.receipt.*one user, one workspace.*resources.cpu/);
  expect((await texts('#configuration'))[0]).toMatch(/the engine accepted bridge.*Declared.*Accepted.*Observed/);
  const dead = await page.$$eval('a', (links) => links.filter(({ hash }) => !document.querySelector(hash)).length);
  expect(dead).toBe(0);
  expect(noise).toEqual([]);
});

test('a bar is drawn to scale against its limit, and an event in the lane of its source', async () => {
  const { page, texts } = await open(await richReport());
  const ratios = await page.$$eval('.bar', (bars) =>
    bars.map((bar) => {
      const limit = bar.querySelector('line')?.getBBox().x;
      return limit ? (bar.children[1].getBBox().width / limit).toFixed(2) : 'no limit';
    }),
  );
  expect(ratios).toEqual(['1.20', '0.50', 'no limit']);
  expect(await texts('.events .at')).toEqual(['after', '0 ms', '250 ms', '300 ms', '900 ms', '1,000 ms']);
  const lanes = await page.$$eval('.events [class^=lane-]', (cells) =>
    cells.map(
      (cell) =>
        [...document.querySelector('.heads').children].find((head) => head.offsetLeft === cell.offsetLeft).textContent,
    ),
  );
  expect(lanes).toEqual(['sandbox', 'provider', 'harness', 'supervisor', 'decoy']);
});

test('a sandbox that did not start is explained at the top', async () => {
  const report = await richReport();
  Object.assign(report.sandbox, { started: false, problem: 'no such image\ntried: a mount' });
  Object.assign(report.configuration, { accepted: null, observed: null });
  report.run.interrupted = true;
  const { texts } = await open(report);
  expect((await texts('header'))[0]).toMatch(/did not start no such image tried: a mount Interrupted/);
});

test('the keyboard reaches a section and opens a view, with the focus visible', async () => {
  const { page } = await open(await richReport());
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (let presses = 0; presses < 20 && (await focused()) !== 'Configuration'; presses++) {
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
  await page.keyboard.press('Tab');
  expect(await focused()).toMatch(/^Declared/);
  expect(await page.$eval(':focus', (element) => getComputedStyle(element).outlineStyle)).toBe('solid');
  const setting = page.locator('dt', { hasText: /^scratch$/ });
  expect(await setting.isVisible()).toBe(false);
  await page.keyboard.press('Enter');
  expect(await setting.isVisible()).toBe(true);
});

test('print is light, and shows what is folded', async () => {
  const { page } = await open(await richReport(), { colorScheme: 'dark' });
  await page.emulateMedia({ media: 'print' });
  expect(await page.$eval('html', (root) => getComputedStyle(root).backgroundColor)).toBe('rgb(255, 255, 255)');
  expect(await page.$$eval('dd', (all) => all.filter((value) => !value.checkVisibility()).length)).toBe(0);
});

test.each(['light', 'dark'])(
  'on a phone in %s, nothing overflows and all text has a contrast of 4.5',
  async (scheme) => {
    const { page } = await open(await richReport(), { ...PHONE, colorScheme: scheme });
    await unfold(page);
    expect(await overflow(page)).toBe(0);
    const pairs = await page.$$eval('body *', (all) => {
      const behind = (element) => {
        const colour = getComputedStyle(element).backgroundColor;
        return colour.startsWith('rgba') ? behind(element.parentElement) : colour;
      };
      return all.map((element) => [getComputedStyle(element).color, behind(element)]);
    });
    const luminance = (colour) =>
      colour
        .match(/\d+/g)
        .map((value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4))
        .reduce((sum, value, channel) => sum + value * [0.2126, 0.7152, 0.0722][channel], 0.05);
    const ratios = pairs.map(([text, ground]) => luminance(text) / luminance(ground));
    expect(ratios[0] > 1).toBe(scheme === 'dark');
    expect(Math.min(...ratios.map((ratio) => Math.max(ratio, 1 / ratio)))).toBeGreaterThan(4.5);
  },
);

test('hostile text stays text, and within the screen', async () => {
  const { page, noise, texts } = await open(poisoned(await richReport()), PHONE);
  await unfold(page);
  expect((await texts('h1'))[0]).toContain('<script>alert(1)</script>');
  expect(await page.locator('script, img, body style').count()).toBe(0);
  expect(await page.locator('html').textContent()).not.toMatch(/[^\P{Cc}\n]|\p{Cf}/u);
  expect(await overflow(page)).toBe(0);
  await page.setViewportSize({ width: 800, height: 700 });
  expect(await overflow(page)).toBe(0);
  expect(noise).toEqual([]);
});

test('the policy would stop a script that got in', async () => {
  const inject = (text) => text.replace('<main>', '<script>document.title = "ran"</script><main>');
  const { page } = await open(await richReport(), {}, inject);
  expect(await page.locator('script').count()).toBe(1);
  expect(await page.title()).toBe('sandproof: code-runner');
});
