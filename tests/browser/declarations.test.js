// Variables, trees and types in the editor, and where the keys go meanwhile.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { button, card, doubleClick, eventually, field, project, retype, save, serve, tab, type, visit } from './harness.js';

const TEXT = `<root BTCPP_format="4" main_tree_to_execute="Main">
  <Blackboard>
    <Variable name="pace" type="f32" default="1"/>
    <Variable name="idle" type="f32"/>
  </Blackboard>
  <BehaviorTree ID="Main">
    <Fallback name="all">
      <Walk name="walk" goal="{=}"/>
      <RateController name="rate" hz="1"><Action ID="Walk" name="stroll" pace="2"/></RateController>
      <SubTree ID="Rest"/>
    </Fallback>
  </BehaviorTree>
  <BehaviorTree ID="Rest"><Wait seconds="{time}"/></BehaviorTree>
  <TreeNodesModel>
    <Action ID="Walk">
      <input_port name="pace" default="{pace}">How fast</input_port>
      <input_port name="goal"/>
    </Action>
    <SubTree ID="Rest"><input_port name="time" default="{pace}"/></SubTree>
  </TreeNodesModel>
</root>
`;

async function open(t) {
  const files = project(t, { 'a.xml': TEXT });
  const page = await visit(t, await serve(t, 'edit', files.path('a.xml')));
  const saved = async () => {
    await save(page);
    return files.read('a.xml');
  };
  return { page, saved };
}

async function choose(page, node, item) {
  await card(page, node).click({ button: 'right' });
  await page.getByRole('menuitem', { name: item }).click();
}

const marked = (page, name) => card(page, name).and(page.locator('[data-problem]'));

test('keys stay in the field after a rename and after an undo', async (t) => {
  const { page, saved } = await open(t);
  await card(page, 'all').click();
  await tab(page, 'Blackboard');
  await retype(field(page, 'Name of idle'), 'calm');
  await page.keyboard.press('Enter');
  await field(page, 'Name of calm').waitFor();
  await page.keyboard.press('Backspace');
  assert.equal(await field(page, 'Name of calm').inputValue(), 'cal');
  await page.keyboard.type('m');

  await tab(page, 'Node');
  await field(page, 'Name').fill('other');
  await page.keyboard.press('Control+z');
  await page.keyboard.press('Backspace');
  assert.equal(await saved(), TEXT.replace('"idle"', '"calm"').replace('"all"', '"al"'));
});

test('a rename covers the defaults in models, and a port that is bound by name is shown', async (t) => {
  const { page, saved } = await open(t);
  await card(page, 'walk').getByText('pace, by name').waitFor();
  assert.equal(await card(page, 'stroll').getByText('by name').count(), 0);
  await tab(page, 'Blackboard');
  await retype(field(page, 'Name of pace'), 'speed');
  const expected = TEXT.replaceAll('{pace}', '{speed}').replace('Variable name="pace"', 'Variable name="speed"').replace('"{=}"', '"{=}" pace="{speed}"');
  assert.equal(await saved(), expected);
});

test('deleting a variable or a tree that is in use asks first, and marks the uses', async (t) => {
  const { page, saved } = await open(t);
  await tab(page, 'Blackboard');
  await button(page, 'Delete idle').click();
  await field(page, 'Name of idle').waitFor({ state: 'detached' });
  await button(page, 'Delete pace').click();
  await page.getByRole('dialog').getByText('Main › walk').waitFor();
  await button(page, 'Cancel').click();
  assert.match(await saved(), /Variable name="pace"/);
  await button(page, 'Delete pace').click();
  await button(page, 'Delete').click();
  await marked(page, 'walk').waitFor();
  await button(page, 'Undo').click();
  await marked(page, 'walk').waitFor({ state: 'detached' });

  await doubleClick(card(page, 'Rest'));
  await tab(page, 'Node');
  await button(page, 'Delete').click();
  await page.getByRole('dialog').getByText('Main › Rest').waitFor();
  await page.getByRole('dialog').getByText('Delete', { exact: true }).click();
  await card(page, 'Rest').and(page.locator('[data-problem=error]')).waitFor();
});

test('an undeclared decorator whose child was cut takes one again', async (t) => {
  const { page, saved } = await open(t);
  await choose(page, 'stroll', 'Cut');
  await choose(page, 'rate', 'Paste');
  await card(page, 'stroll').waitFor();
  assert.equal(await saved(), TEXT);

  await choose(page, 'stroll', 'Cut');
  await saved();
  await page.reload();
  await choose(page, 'rate', 'Add a child');
  await type(page, 'AlwaysSuccess');
  assert.match(await saved(), /hz="1">\s*<AlwaysSuccess\/>\s*<\/RateController>/);
});

test('a type and its ports are renamed, typed, given defaults and deleted', async (t) => {
  const { page, saved } = await open(t);
  await tab(page, 'Types');
  await retype(field(page, 'Name of the type Walk'), 'Run');
  await page.keyboard.press('Enter');
  await retype(field(page, 'Name of Run.goal'), 'place');
  await page.keyboard.press('Enter');
  await field(page, 'Type of Run.place').fill('vec3');
  await field(page, 'Default of Run.place').fill('0;0;1');
  await field(page, 'Direction of Run.pace').selectOption('inout');
  const expected = TEXT.replaceAll('Walk', 'Run').replace('goal="{=}"', 'place="{goal}"').replace('name="goal"', 'name="place" type="vec3" default="0;0;1"')
    .replace(/input_port( name="pace".*)input_port/, 'inout_port$1inout_port');
  assert.equal(await saved(), expected);

  await button(page, 'Delete Run.pace').click();
  await button(page, 'Delete').click();
  await marked(page, 'stroll').waitFor();
  await button(page, 'Delete the type Run').click();
  await button(page, 'Delete').click();
  await eventually(() => field(page, 'Kind of Run').count(), 0);
  assert.doesNotMatch(await saved(), /<Action ID="Run">/);
});

test('the port of a subtree is typed, and renamed with its variable', async (t) => {
  const { page, saved } = await open(t);
  await tab(page, 'Types');
  await field(page, 'Type of Rest.time').fill('f64');
  await retype(field(page, 'Name of Rest.time'), 'length');
  assert.equal(await saved(), TEXT.replace('{time}', '{length}').replace('"time" default="{pace}"', '"length" default="{pace}" type="f64"'));
});

test('wrapping takes the whole selection', async (t) => {
  const { page, saved } = await open(t);
  const shape = async () => (await saved()).match(/<Fallback name[^]*<\/Fallback>/)[0].replace(/ \w+="[^"]*"|\s/g, '');
  const pair = '<Walk/><RateController><Action/></RateController>';
  for (const [wrapper, wrapped] of [['Parallel', `<Parallel>${pair}</Parallel>`], ['Inverter', `<Inverter><Fallback>${pair}</Fallback></Inverter>`]]) {
    await card(page, 'walk').click();
    await card(page, 'rate').click({ modifiers: ['Shift'] });
    await choose(page, 'rate', 'Wrap in');
    await type(page, wrapper);
    assert.equal(await shape(), `<Fallback>${wrapped}<SubTree/></Fallback>`);
    await page.keyboard.press('Control+z');
  }
});

test('a wrapper takes over the weight of its node, and hands it back', async (t) => {
  const text = '<root BTCPP_format="4"><BehaviorTree ID="Main"><RandomSelector><Sleep msec="1"/><Sleep name="rare" msec="2" _weight="0"/></RandomSelector></BehaviorTree></root>';
  const files = project(t, { 'a.xml': text });
  const page = await visit(t, await serve(t, 'edit', files.path('a.xml')));
  await choose(page, 'rare', 'Wrap');
  await type(page, 'Inverter');
  await save(page);
  assert.match(files.read('a.xml'), /<Inverter _weight="0">\s*<Sleep name="rare" msec="2"\/>/);
});
