// A page on a running world, and ways to read and work it.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { card, repository, scratch, serve, visit } from './harness.js';

export const SKIRMISH = join(repository, 'src/demo/skirmish/skirmish.xml');

/** `Pace` is called from two places. `mode` chooses the call, and agents start in the first. */
export const CALLS = `<root BTCPP_format="4" main_tree_to_execute="Main">
  <Blackboard><Variable name="mode" type="i32" default="0"/></Blackboard>
  <BehaviorTree ID="Main">
    <ReactiveFallback name="choose">
      <ReactiveSequence><ScriptCondition code="mode == 0"/><SubTree ID="Pace" name="first"/></ReactiveSequence>
      <SubTree ID="Pace" name="second"/>
    </ReactiveFallback>
  </BehaviorTree>
  <BehaviorTree ID="Pace"><Wait name="linger" seconds="1000"/></BehaviorTree>
</root>`;

export async function openDemo(t, ...args) {
  const page = await visit(t, await serve(t, 'demo', '--inspect', '--characters', '40', ...args), { viewport: { width: 2600, height: 1300 } });
  await state(page, 'Running');
  return page;
}

export function openCalls(t) {
  const file = join(scratch(t), 'calls.xml');
  writeFileSync(file, CALLS);
  return openDemo(t, '--tree', file);
}

/** Waits until the page has shown a frame that was asked for after this call. */
export async function nextFrame(page) {
  for (let asked = 0; asked < 3; asked++) await page.waitForRequest('**/api/live');
}

export const state = (page, text) => page.locator('.live-state', { hasText: text }).waitFor();
export const number = async (locator) => Number((await locator.textContent()).replace(/\D/g, ''));
export const step = (page) => number(page.locator('.live-step'));
export const inside = (page) => number(page.locator('.live-inside b'));
export const status = (page, name) => card(page, name).getAttribute('data-status');
export const value = (page, name) => page.getByLabel(`Value of ${name}`, { exact: true });
export const row = (page) => page.getByLabel('Row of the agent to watch');
export const button = (page, name) => page.getByRole('button', { name });
export const picture = (page, name) => page.getByLabel(name, { exact: true }).evaluate((canvas) => canvas.toDataURL());

export async function watch(page, agent) {
  await page.getByRole('tab', { name: 'Agent' }).click();
  await row(page).fill(String(agent));
  await row(page).press('Enter');
  await value(page, 'hp').waitFor();
}

export async function setValue(page, name, text) {
  await value(page, name).click();
  await page.keyboard.type(text);
  await page.keyboard.press('Enter');
}

export async function pause(page) {
  await page.keyboard.press('F8');
  await state(page, 'Paused');
}

/** Types into a field of a node's inspector. */
export async function editNode(page, node, field, text) {
  await card(page, node).click();
  await page.getByRole('tab', { name: 'Node' }).click();
  await page.getByLabel(field, { exact: true }).fill(text);
}
