// Starts the real program and a real browser for a test, and stops both after it.
//
// PHALANX is the program (default target/debug/phalanx), with `examples/inspect` beside it. The browser is CHROMIUM
// (default `chromium` on PATH), unless FIREFOX names that one. With PHALANX_WEB=1 the page comes from the working copy,
// so that it can change without a build.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { after } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { chromium, firefox } from 'playwright-core';

export const repository = fileURLToPath(new URL('../..', import.meta.url));
export const program = process.env.PHALANX ?? join(repository, 'target/debug/phalanx');

export const exampleHost = join(dirname(program), 'examples/inspect');

let browser;
after(async () => (await browser)?.close());

function launch() {
  if (process.env.FIREFOX) return firefox.launch({ channel: 'moz-firefox', executablePath: process.env.FIREFOX });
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

/** Files in a folder of their own. */
export function project(t, files) {
  const folder = scratch(t);
  const path = (name) => join(folder, name);
  const write = (name, text) => writeFileSync(path(name), text);
  for (const [name, text] of Object.entries(files)) write(name, text);
  return { path, write, read: (name) => readFileSync(path(name), 'utf8') };
}

/** Runs a program until it has printed its URL. */
export async function start(t, command, args, options = {}) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'], ...options });
  const stop = () => child.kill() && once(child, 'exit');
  t.after(stop);
  await once(child, 'spawn');
  for await (const url of createInterface(child.stdout)) {
    if (url.startsWith('http://127.0.0.1:')) {
      child.stdout.resume();
      return { url, stop, input: child.stdin };
    }
  }
  throw new Error(`${command} ${args.join(' ')} ended without a URL`);
}

/** Runs `phalanx ...args --no-browser`, and gives the URL that it prints. */
export const serve = async (t, ...args) => (await start(t, program, [...args, '--no-browser'])).url;

/** Opens the editor and waits for it. The test fails if the page throws, or breaks its content security policy. */
export async function visit(t, url, options = {}) {
  const permissions = process.env.FIREFOX ? [] : ['clipboard-read', 'clipboard-write'];
  const context = await (await (browser ??= launch())).newContext({ viewport: { width: 1440, height: 900 }, permissions, ...options });
  const errors = [];
  context.on('page', (page) => {
    page.on('pageerror', (error) => errors.push(error.stack));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && errors.push(message.text()));
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  return openTab(context, url);
}

/** Another page in the same browser profile. */
export async function openTab(context, url) {
  const page = await context.newPage();
  page.setDefaultTimeout(20_000);
  if (process.env.PHALANX_WEB) await serveWorkingCopy(page, url);
  await page.goto(url);
  await page.locator('body[data-ready]').waitFor();
  return page;
}

/** Waits until `read` gives the expected value, or one that satisfies it. */
export async function eventually(read, expected) {
  const fits = typeof expected === 'function' ? expected : (value) => value === expected;
  for (const end = Date.now() + 30_000; ; await sleep(30)) {
    const value = await read();
    if (fits(value)) return value;
    assert.ok(Date.now() < end, `${read} gave ${value}, not ${expected}`);
  }
}

export const button = (page, name) => page.getByRole('button', { name, exact: typeof name === 'string' });
export const field = (page, name) => page.getByLabel(name, { exact: true });
export const tab = (page, name) => page.getByRole('tab', { name }).click();

/** Replaces a field's text key by key. Firefox's driver sends no `change` for text that is filled in at once. */
export async function retype(input, text) {
  await input.selectText();
  await input.pressSequentially(text);
}

/** A double click. Firefox's driver makes two single ones of it, so there the event is sent as well. */
export async function doubleClick(target) {
  await target.dblclick();
  if (!process.env.FIREFOX) return;
  const { x, y, width, height } = await target.boundingBox();
  await target.dispatchEvent('dblclick', { clientX: x + width / 2, clientY: y + height / 2 });
}

/** Types a line. */
export async function type(page, text) {
  await page.keyboard.type(text);
  await page.keyboard.press('Enter');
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
