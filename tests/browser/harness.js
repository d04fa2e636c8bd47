// Starts the real program and a real Chromium for a test, and stops both after it.
//
// PHALANX is the program (default target/debug/phalanx), and CHROMIUM the browser (default `chromium` on PATH). With
// PHALANX_WEB=1 the page comes from the working copy, so that it can change without a build.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';
import { chromium } from 'playwright-core';

export const repository = fileURLToPath(new URL('../..', import.meta.url));
export const program = process.env.PHALANX ?? join(repository, 'target/debug/phalanx');

let browser;
after(async () => (await browser)?.close());

function launch() {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, 'install chromium, or set CHROMIUM');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}

/** A folder that lasts as long as the test. */
export function scratch(t) {
  const folder = mkdtempSync(join(tmpdir(), 'phalanx-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Runs `phalanx ...args --no-browser`, and gives the URL that it prints. */
export async function serve(t, ...args) {
  const child = spawn(program, [...args, '--no-browser'], { stdio: ['ignore', 'pipe', 'inherit'] });
  t.after(() => child.kill());
  await once(child, 'spawn');
  for await (const line of createInterface(child.stdout)) {
    if (line.startsWith('http://127.0.0.1:')) {
      child.stdout.resume();
      return line;
    }
  }
  throw new Error(`phalanx ${args.join(' ')} ended without a URL`);
}

/** Opens the editor and waits for it. The test fails if the page throws, or breaks its content security policy. */
export async function visit(t, url, options = {}) {
  const context = await (await (browser ??= launch())).newContext({
    viewport: { width: 1440, height: 900 },
    permissions: ['clipboard-read', 'clipboard-write'],
    ...options,
  });
  const page = await context.newPage();
  page.setDefaultTimeout(20_000);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.stack));
  page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && errors.push(message.text()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  if (process.env.PHALANX_WEB) await serveWorkingCopy(page, url);
  await page.goto(url);
  await page.locator('body[data-ready]').waitFor();
  return page;
}

function serveWorkingCopy(page, url) {
  return page.route(
    ({ href }) => href.startsWith(url) && !href.startsWith(`${url}api/`),
    (route) => {
      const path = join(repository, 'src/inspector/web', route.request().url().slice(url.length) || 'index.html');
      if (!existsSync(path)) return route.fulfill({ status: 404 });
      return route.fulfill({ path, headers: { 'Content-Security-Policy': "default-src 'self'" } });
    },
  );
}

/** The cards in sight that have this title or script. */
export function card(page, text) {
  return page.locator('.card', { has: page.locator('.head b, .code code').and(page.getByText(text, { exact: true })) });
}

/** Saves with the keyboard, and waits until it is done. */
export async function save(page) {
  await Promise.all([page.waitForResponse('**/api/save'), page.keyboard.press('Control+s')]);
  await page.locator('body:not([data-dirty])').waitFor();
}
