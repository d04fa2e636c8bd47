// The debugger while trees change, and in a world of several kinds.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { card, eventually, exampleHost, field, openTab, project, save, start, tab, visit } from './harness.js';
import { CALLS, SKIRMISH, button, editNode, nextFrame, openCalls, openDemo, pause, setValue, state, step, value, watch } from './world.js';

const fileOf = (nodes) => `<root BTCPP_format="4">
  <Blackboard><Variable name="hp" type="i32" default="0"/></Blackboard>
  <BehaviorTree ID="Main"><ReactiveSequence>${nodes}</ReactiveSequence></BehaviorTree>
</root>`;
const [COUNT, REST] = ['<Script code="hp += 1"/>', '<Wait name="rest" seconds="1000"/>'];
const foot = (page, name, part) => card(page, name).locator(`.foot .${part}`).textContent();
const differs = (page) => page.locator('.live-differs').textContent();

async function openKinds(t, texts) {
  const files = project(t, texts);
  const host = await start(t, exampleHost, ['--no-browser', ...Object.keys(texts).map(files.path)]);
  const page = await visit(t, host.url);
  await state(page, 'Running');
  return { page, files, host };
}

test('state stays on its nodes in a second tab, and after an edit on disk', async (t) => {
  const { page, files, host } = await openKinds(t, { 'a.xml': fileOf(COUNT + REST) });
  const other = await openTab(page.context(), host.url);
  await card(other, 'rest').click();
  await other.keyboard.press('F9');
  await button(other, 'Remove the breakpoint at rest').waitFor();
  await page.bringToFront();
  await card(page, 'hp += 1').click();
  await page.keyboard.press('Control+d');
  await save(page);
  await eventually(() => card(other, 'hp += 1').count(), 2);

  files.write('a.xml', fileOf(`<AlwaysSuccess name="first"/>${COUNT}${REST}`));
  for (const each of [page, other]) {
    await each.bringToFront();
    await eventually(() => foot(each, 'first', 'successes'), Boolean);
    await eventually(() => foot(each, 'rest', 'inside'), '10');
    assert.equal(await each.locator('.card[data-breakpoint] .head b').textContent(), 'rest');
    assert.equal(await differs(each), '');
  }
});

test('the page says when the crowd runs another tree, and draws only what both have', async (t) => {
  const { page, files, host } = await openKinds(t, { 'a.xml': fileOf(COUNT + REST) });
  files.write('a.xml', fileOf(`<Script code="hp +"/>${COUNT}${REST}`));
  await card(page, 'hp +').waitFor();
  await eventually(() => differs(page), 'The crowd runs another version');
  await page.reload();
  await eventually(() => foot(page, 'rest', 'inside'), '10');
  assert.equal(await foot(page, 'hp +', 'successes'), '');

  files.write('other.xml', fileOf(`<Script code="hp -= 1"/><AlwaysSuccess/><AlwaysSuccess/>${REST}`));
  host.input.write(`${files.path('other.xml')}\n`);
  await eventually(() => foot(page, 'hp += 1', 'successes'), '');
  assert.deepEqual([await foot(page, 'rest', 'inside'), await foot(page, 'hp +', 'successes')], ['10', '']);

  await editNode(page, 'hp +', 'code', 'hp + 1');
  await eventually(() => differs(page), 'Your edits do not run yet');
  await save(page);
  await eventually(() => differs(page), '');
});

test('a breakpoint and the counts stay on a node without a name whose branch moves', async (t) => {
  const files = project(t, { 'a.xml': readFileSync(SKIRMISH, 'utf8') });
  const page = await openDemo(t, '--tree', files.path('a.xml'));
  await nextFrame(page);
  await pause(page);
  await card(page, 'activity = Flee').click();
  await page.keyboard.press('F9');
  await nextFrame(page);
  const failures = await foot(page, 'flee', 'failures');
  assert.notEqual(failures, '');
  await card(page, 'attack').click();
  await page.keyboard.press('Shift+ArrowLeft');
  await save(page);
  await page.reload();
  await card(page, 'activity = Flee').and(page.locator('[data-breakpoint]')).waitFor();
  assert.ok(files.read('a.xml').indexOf('name="attack"') < files.read('a.xml').indexOf('name="flee"'));
  assert.deepEqual([await page.locator('.card[data-breakpoint]').count(), await differs(page), await foot(page, 'flee', 'failures')], [1, '', failures]);
});

test('editing a value leaves the tick before it as it was', async (t) => {
  const page = await openCalls(t);
  await pause(page);
  await watch(page, 3);
  await setValue(page, 'mode', '7');
  await page.getByText('edited since').waitFor();
  const before = await step(page);
  await page.keyboard.press('F10');
  await eventually(() => step(page), before + 1);
  await page.keyboard.press(',');
  await eventually(() => value(page, 'mode').inputValue(), '0');
});

test('a stop takes no field away from one who types, and returns to the present', async (t) => {
  const files = project(t, { 'a.xml': CALLS });
  const page = await openDemo(t, '--tree', files.path('a.xml'));
  await watch(page, 3);
  await card(page, 'second').click();
  await page.keyboard.press('F9');
  await nextFrame(page);
  await page.getByRole('slider', { name: 'Timeline' }).press('Home');
  await button(page, 'Back to now').waitFor();
  await editNode(page, 'first', 'Description', 'abc');
  const command = { kind: 0, name: 'set', agent: await page.evaluate(firstAgent), variable: 'mode', value: '1' };
  await page.evaluate((body) => fetch('api/command', { method: 'POST', body }), JSON.stringify(command));
  await state(page, 'Stopped');
  await button(page, 'Back to now').waitFor({ state: 'hidden' });
  await page.keyboard.press('Backspace');
  assert.equal(await field(page, 'Description').inputValue(), 'ab');
});

async function firstAgent() {
  const frame = await fetch('api/live', { method: 'POST', body: '{"kind": 0, "listed": 0}' });
  return (await frame.json()).listed.agents[0];
}

test('stops, "Resume all" and "Reset all" reach the kinds that are not shown', async (t) => {
  const { page } = await openKinds(t, { 'knight.xml': fileOf(REST), 'wolf.xml': fileOf(COUNT + REST.replace('rest', 'lurk')) });
  const show = async (from, to) => {
    await page.locator('.file').getByRole('button', { name: from }).click();
    await page.getByRole('menuitem', { name: to }).click();
    await page.getByTitle(`${to}.xml`).waitFor();
  };
  await editNode(page, 'rest', 'Description', 'Not saved');
  await show('knight', 'wolf');
  await state(page, 'Running');
  await watch(page, 3);
  await button(page, 'Pause this agent').click();
  await card(page, 'lurk').click();
  await page.keyboard.press('F9');
  await show('wolf', 'knight');
  await button(page, 'Resume 1 paused').waitFor();
  await card(page, 'rest').click();
  await tab(page, 'Node');
  assert.equal(await field(page, 'Description').inputValue(), 'Not saved');

  await button(page, 'Reset all').click();
  await button(page, 'wolf: agents 0, 1, 2 and 6 more entered lurk').click();
  await card(page, 'lurk').and(page.locator('[data-stopped][aria-selected=true]')).waitFor();
  await show('wolf', 'knight');
  await button(page, 'Resume all').click();
  await button(page, 'wolf: agent 3 entered lurk').waitFor();
});

test('at 960 pixels every control is within the window and uncovered', async (t) => {
  const page = await openDemo(t);
  await page.setViewportSize({ width: 960, height: 700 });
  await page.keyboard.press('Control+f');
  await page.keyboard.type('activity = Attack\n');
  await page.keyboard.press('Escape');
  await page.keyboard.press('F9');
  await state(page, 'Stopped');
  const covered = await page.locator('.toolbar button, .live-status button, .tabs button, .live-views header button, .live-node .row button').evaluateAll((all) =>
    all.filter((control) => {
      const { left, right, top, width, height } = control.getBoundingClientRect();
      const at = (x) => control.contains(control.ownerDocument.elementFromPoint(x, top + height / 2));
      return width > 0 && !control.disabled && !(at(left + 3) && at(right - 3));
    }).map((control) => control.title || control.textContent));
  assert.deepEqual(covered, []);
});

test('a breakpoint stays on its node among others that say the same', async (t) => {
  const sleeps = '<Wait name="rest" seconds="1000"/><Script code="hp = 1"/><Script code="hp = 1"/>';
  const { page } = await openKinds(t, { 'a.xml': fileOf(sleeps) });
  await card(page, 'hp = 1').last().click();
  await page.keyboard.press('F9');
  await page.locator('.card[data-breakpoint]').waitFor();
  await card(page, 'hp = 1').and(page.locator(':not([data-breakpoint])')).click();
  await page.keyboard.press('Delete');
  await save(page);
  await button(page, /^Remove the breakpoint at Script$/).waitFor();
  await page.reload();
  await card(page, 'hp = 1').and(page.locator('[data-breakpoint]')).waitFor();
});

test('a stop leaves the selection on another node', async (t) => {
  const { page } = await openKinds(t, { 'a.xml': fileOf(COUNT + REST) });
  await pause(page);
  await card(page, 'hp += 1').click();
  await page.keyboard.press('F9');
  await card(page, 'rest').click();
  await page.keyboard.press('F8');
  await state(page, 'Stopped');
  await nextFrame(page);
  await page.keyboard.press('Delete');
  await card(page, 'rest').waitFor({ state: 'detached' });
  assert.equal(await card(page, 'hp += 1').count(), 1);
});
