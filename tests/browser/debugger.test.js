// The debugger on the running demo.

import assert from 'node:assert/strict';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { card, doubleClick, eventually, save, scratch } from './harness.js';
import { SKIRMISH, button, editNode, inside, nextFrame, openCalls, openDemo, pause, picture, row, setValue, state, status, step, value, watch } from './world.js';

async function pauseStepBreakAndReload(page) {
  await pause(page);
  const pausedAt = await step(page);
  await nextFrame(page);
  assert.equal(await step(page), pausedAt);
  await page.keyboard.press('F10');
  await eventually(() => step(page), pausedAt + 1);
  await button(page, 'Step all').click();
  await eventually(() => step(page), pausedAt + 2);
  await nextFrame(page);
  assert.equal(await step(page), pausedAt + 2);

  await card(page, 'attack').click();
  await page.keyboard.press('F9');
  await card(page, 'attack').and(page.locator('[data-breakpoint=any]')).waitFor();
  await page.keyboard.press('F8');
  await state(page, 'Stopped');
  const [, agent] = (await page.locator('.live-stop').textContent()).match(/^\w+: agents? (\d+).* entered attack$/);
  await eventually(() => row(page).inputValue(), agent);
  await card(page, 'attack').and(page.locator('[data-stopped][data-status]')).waitFor();

  // From now on everyone flees.
  await editNode(page, 'sees_enemy && hp <= 30', 'code', 'hp > 0');
  await save(page);
  await state(page, 'Paused');
  assert.equal(await card(page, 'attack').getAttribute('data-breakpoint'), 'any');
  await button(page, 'Remove the breakpoint at attack').click();
  await button(page, 'Resume all').click();
  await state(page, 'Running');
  await card(page, 'flee').click();
  await eventually(() => inside(page), 40);
  await eventually(() => status(page, 'flee'), 'running');
}

const fleeing = () => readFileSync(SKIRMISH, 'utf8').replace('sees_enemy &amp;&amp; hp &lt;= 30', 'hp &gt; 0');

test('pause, step, break and hot-reload the demo in memory, and download its tree', async (t) => {
  const page = await openDemo(t);
  await pauseStepBreakAndReload(page);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Download').first().click()]);
  assert.equal(readFileSync(await download.path(), 'utf8'), fleeing());
});

test('pause, step, break and hot-reload the demo with a tree from a file', async (t) => {
  const file = join(scratch(t), 'soldier.xml');
  copyFileSync(SKIRMISH, file);
  await pauseStepBreakAndReload(await openDemo(t, '--tree', file));
  assert.equal(readFileSync(file, 'utf8'), fleeing());
});

test('an agent is picked from a list, by row, as the next, and on the map', async (t) => {
  const page = await openCalls(t);
  await pause(page);
  await card(page, 'first').click();
  const listed = page.getByRole('group', { name: 'Agents in the node' }).getByRole('button');
  await eventually(() => listed.count(), 40);
  await listed.nth(7).click();
  assert.equal(await row(page).inputValue(), '7');
  await eventually(() => status(page, 'first'), 'running');

  await watch(page, 39);
  await page.keyboard.press(']');
  assert.equal(await row(page).inputValue(), '0');
  await page.keyboard.press('[');
  assert.equal(await row(page).inputValue(), '39');

  // Following brings its dot to the middle, where it stays after the agent is let go.
  await watch(page, 23);
  await button(page, 'Follow the watched agent').click();
  await nextFrame(page);
  await button(page, 'Stop watching').click();
  await eventually(() => status(page, 'first'), null);
  await page.getByLabel('Map of the crowd').click();
  assert.equal(await row(page).inputValue(), '23');
  assert.equal(await page.getByRole('group', { name: 'Actions' }).textContent(), 'linger40');
});

test('a value is edited while frames arrive, and a wrong one is refused each time', async (t) => {
  const page = await openCalls(t);
  await watch(page, 3);
  await value(page, 'mode').click();
  await page.keyboard.type('2 +');
  await nextFrame(page);
  await page.keyboard.type(' 3');
  assert.equal(await value(page, 'mode').inputValue(), '2 + 3');
  await page.keyboard.press('Enter');
  await eventually(() => value(page, 'mode').inputValue(), '5');
  await eventually(() => status(page, 'second'), 'running');

  await value(page, 'mode').click();
  await page.keyboard.type('0');
  await page.keyboard.press('Escape');
  for (const text of ['<b>', '<i>']) {
    await setValue(page, 'mode', text);
    await page.getByText(`\`${text}\` is no i32`).waitFor();
  }
  assert.equal(await value(page, 'mode').inputValue(), '5');
});

test('scrubbing takes the colours, the values and the skeleton back, also past a reload', async (t) => {
  const page = await openCalls(t);
  await pause(page);
  await watch(page, 3);
  const start = await step(page);
  const takeStep = async () => {
    const before = await step(page);
    await page.keyboard.press('F10');
    await eventually(() => step(page), before + 1);
  };
  for (let steps = 0; steps < 3; steps++) await takeStep();
  await setValue(page, 'mode', '1');
  for (let steps = 0; steps < 3; steps++) await takeStep();
  await eventually(() => status(page, 'second'), 'running');
  await nextFrame(page);
  const now = await picture(page, 'Skeleton of the watched agent');

  const timeline = page.getByRole('slider', { name: 'Timeline' });
  await timeline.click({ position: { x: 5, y: 30 } });
  assert.equal(await timeline.getAttribute('aria-valuenow'), String(start));
  assert.equal(await value(page, 'mode').inputValue(), '0');
  assert.equal(await value(page, 'mode').isEditable(), false);
  await eventually(() => status(page, 'first'), 'running');
  assert.equal(await status(page, 'second'), null);
  assert.notEqual(await picture(page, 'Skeleton of the watched agent'), now);
  await timeline.press('ArrowRight');
  await page.keyboard.press('.');
  await page.getByText(`Step ${(start + 2).toLocaleString('en')}, 4 ago`).waitFor();

  await button(page, 'Back to now').click();
  assert.equal(await value(page, 'mode').inputValue(), '1');
  await eventually(async () => (await picture(page, 'Skeleton of the watched agent')) === now, true);

  await editNode(page, 'mode == 0', 'code', 'mode < 1');
  await save(page);
  await nextFrame(page);
  await timeline.press('Home');
  await page.getByText('before a reload').waitFor();
  await eventually(() => status(page, 'first'), 'running');
});

test('one agent is paused, stepped and broken on, and the others are not', async (t) => {
  const page = await openCalls(t);
  await watch(page, 3);
  await page.keyboard.press('Shift+F8');
  await button(page, 'Resume this agent').waitFor();
  await setValue(page, 'mode', '1');
  await nextFrame(page);
  assert.equal(await status(page, 'first'), 'running');
  await page.keyboard.press('Shift+F10');
  await eventually(() => status(page, 'second'), 'running');
  await button(page, 'Resume this agent').click();

  await card(page, 'first').click();
  await page.keyboard.press('Shift+F9');
  await card(page, 'first').and(page.locator('[data-breakpoint=agent]')).waitFor();
  await button(page, 'Reset all').click();
  await nextFrame(page);
  await state(page, 'Running');
  await page.getByRole('tab', { name: 'Agent' }).click();
  await setValue(page, 'mode', '0');
  await button(page, 'agent 3 entered first').waitFor();
});

test('a subtree shows the call that it was opened from, and unsaved edits move nothing', async (t) => {
  const page = await openCalls(t);
  await watch(page, 3);
  await setValue(page, 'mode', '1');
  await doubleClick(card(page, 'second'));
  await card(page, 'linger').click();
  await eventually(() => inside(page), 1);
  await eventually(() => status(page, 'linger'), 'running');

  await button(page, /^linger ?39$/).click();
  await eventually(() => inside(page), 39);
  await eventually(() => status(page, 'linger'), null);

  await button(page, 'Main').first().click();
  await card(page, 'mode == 0').click();
  await page.keyboard.press('Delete');
  await card(page, 'first').click();
  await eventually(() => inside(page), 39);
  await eventually(() => status(page, 'second'), 'running');
});

const rewritesRequests = { skip: process.env.FIREFOX && "Firefox's driver cannot change a request" };

test('the ticks of an agent that has died can still be seen', rewritesRequests, async (t) => {
  const file = join(scratch(t), 'brave.xml');
  writeFileSync(file, readFileSync(SKIRMISH, 'utf8').replace('hp &lt;= 30', 'hp &lt; 0'));
  const page = await openDemo(t, '--tree', file);
  await card(page, 'activity = Attack').click();
  await page.keyboard.press('F9');
  await state(page, 'Stopped');
  // It stands next to an enemy, and dies of the next blow.
  await setValue(page, 'hp', '1');
  await button(page, 'Remove the breakpoint').click();
  const alive = await step(page);
  // The page sees none of its last ticks while it lives.
  await page.route('**/api/live', (route) => route.continue({ postData: JSON.stringify({ ...route.request().postDataJSON(), agent: null }) }));
  await button(page, 'Resume all').click();
  await button(page, 'Pause all').waitFor();
  await eventually(() => step(page), (now) => now > alive + 400);
  await page.unroute('**/api/live');
  const gone = page.getByText(/^Gone after step/);
  await eventually(async () => Number((await gone.textContent()).replace(/\D/g, '')), (last) => last > alive);
  assert.equal(await button(page, 'Pause this agent').isDisabled(), true);
  await page.getByRole('slider', { name: 'Timeline' }).press('Home');
  await page.locator('.card[data-status=running]').first().waitFor();
});

test('breakpoints come back after a lost connection', async (t) => {
  const page = await openCalls(t);
  await watch(page, 3);
  await card(page, 'second').click();
  await page.keyboard.press('F9');
  await button(page, 'Remove the breakpoint at second').waitFor();
  await pause(page);

  await page.route('**/api/*', (route) => route.abort());
  await state(page, 'Disconnected');
  await sleep(7000); // The host lets go after five seconds.
  await page.unroute('**/api/*');
  await state(page, 'Running');
  await nextFrame(page);
  await page.getByRole('tab', { name: 'Agent' }).click();
  await setValue(page, 'mode', '1');
  await button(page, 'agent 3 entered second').waitFor();
});
