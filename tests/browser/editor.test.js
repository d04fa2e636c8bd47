// The editor on files.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { button, card, doubleClick, field, program, repository, retype, save, scratch, serve, type, visit } from './harness.js';

const CORPUS = join(repository, '../shared/corpus/trees');

const SENTRY = `<root BTCPP_format="4">
  <Blackboard>
    <Variable name="hp" type="f32" default="100"/>
  </Blackboard>
  <BehaviorTree ID="Sentry">
    <Fallback name="choose">
      <Sequence name="hurt">
        <ScriptCondition name="low" code="hp &lt; 30"/>
        <!-- Catch your breath. -->
        <Wait name="rest" seconds="{hp}"/>
      </Sequence>
      <AlwaysSuccess name="idle" mine='kept'/>
    </Fallback>
  </BehaviorTree>
</root>
`;

async function edit(t, text) {
  const file = join(scratch(t), 'tree.xml');
  if (text) writeFileSync(file, text);
  const page = await visit(t, await serve(t, 'edit', file));
  const saved = async () => {
    await save(page);
    return readFileSync(file, 'utf8');
  };
  return { page, file, saved };
}

const names = (text) => [...text.matchAll(/<(?!Variable)\w+ name="(\w+)"/g)].map(([, name]) => name).join(' ');

test('the guard tree is built from an empty file, saved and run', async (t) => {
  const { page, file, saved } = await edit(t);
  await page.getByRole('tab', { name: 'Blackboard' }).click();
  for (const [name, kind, first] of [['hp', 'f32', '100'], ['sees_enemy', 'bool', 'false']]) {
    await button(page, 'Add a variable').click();
    await type(page, name);
    await field(page, `Type of ${name}`).selectOption(kind);
    await field(page, `Default of ${name}`).fill(first);
  }
  await page.getByRole('tree').click({ button: 'right', position: { x: 300, y: 500 } });
  await page.getByRole('option', { name: 'ReactiveFallback' }).click();
  for (const [conditions, action] of [[['sees_enemy', 'hp > 30'], 'Attack'], [['hp <= 30'], 'Flee']]) {
    await type(page, 'ReactiveSequence');
    for (const code of conditions) {
      await type(page, 'ScriptCondition');
      await page.keyboard.press('Enter');
      await type(page, code);
    }
    await type(page, action);
    await card(page, 'ReactiveFallback').click();
  }
  await type(page, 'Patrol');

  const tree = (await saved()).match(/<ReactiveFallback>[^]*<\/ReactiveFallback>/)[0].replace(/>\s+</g, '><').replaceAll('&gt;', '>');
  const check = (code) => `<ScriptCondition code="${code}"/>`;
  const branches = [`${check('sees_enemy')}${check('hp > 30')}<Attack/>`, `${check('hp &lt;= 30')}<Flee/>`];
  assert.equal(tree, `<ReactiveFallback>${branches.map((it) => `<ReactiveSequence>${it}</ReactiveSequence>`).join('')}<Patrol/></ReactiveFallback>`);
  const run = execFileSync(program, ['demo', '--tree', file, '--characters', '30', '--frames', '40', '--visible', '0', '--json'], { stdio: 'pipe' });
  assert.ok(JSON.parse(run).activities.some(({ name, characters }) => name === 'Attack' && characters > 0));
});

test('an edit of a Groot2 file changes only itself', { skip: !existsSync(CORPUS) && 'the corpus is not there' }, async (t) => {
  const texts = readdirSync(CORPUS, { recursive: true }).sort().filter((name) => name.endsWith('.xml')).map((name) => readFileSync(join(CORPUS, name), 'utf8'));
  const text = texts.find((text) => text.includes('(used by Groot)') && text.includes('BTCPP_format="4"') && !text.includes('<include'));
  assert.ok(text, 'the corpus has no Groot2 file');
  const { page, saved } = await edit(t, text);
  await page.keyboard.press('ArrowDown');
  await page.keyboard.press('ArrowDown');
  await field(page, 'Description').fill('The one edit');
  const after = await saved();
  assert.notEqual(after, text);
  assert.equal(after.replace(/\s+_description="The one edit"/, ''), text);
});

test('undo and redo go through typing, deleting and a save', async (t) => {
  const { page, saved } = await edit(t, SENTRY);
  await card(page, 'idle').click();
  await page.keyboard.press('F2');
  await page.keyboard.press('Control+a');
  await type(page, 'loiter');
  await card(page, 'low').click();
  await page.keyboard.press('Delete');
  assert.equal(names(await saved()), 'choose hurt rest loiter');
  await page.keyboard.press('Control+z');
  await button(page, 'Undo').click();
  assert.equal(await saved(), SENTRY);
  await page.keyboard.press('Control+Shift+z');
  assert.equal(names(await saved()), 'choose hurt low rest loiter');
});

test('nodes are dragged, pasted and extracted, and comments go with them', async (t) => {
  const { page, saved } = await edit(t, SENTRY);
  await card(page, 'rest').dragTo(card(page, 'low'), { targetPosition: { x: 4, y: 15 } });
  await card(page, 'idle').dragTo(card(page, 'hurt'));
  assert.equal(names(await saved()), 'choose hurt rest low idle');
  await card(page, 'low').click();
  await page.keyboard.press('Control+c');
  await card(page, 'choose').click();
  await page.keyboard.press('Control+v');
  await card(page, 'hurt').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Extract' }).click();
  await type(page, 'Recover');
  await doubleClick(card(page, 'Recover'));
  await card(page, 'rest').waitFor();
  const text = await saved();
  assert.equal(names(text), 'choose low hurt rest low idle');
  assert.match(text, /<SubTree ID="Recover" _autoremap="true"\/>[^]*<!-- Catch your breath. -->\s+<Wait/);
});

test('a rename follows the uses, and errors show as one types', async (t) => {
  const { page, saved } = await edit(t, SENTRY);
  await page.getByRole('tab', { name: 'Blackboard' }).click();
  await retype(field(page, 'Name of hp'), 'health');
  assert.equal(await saved(), SENTRY.replaceAll('hp', 'health'));
  await doubleClick(card(page, 'low'));
  await field(page, 'code').fill('health < (');
  await page.locator('.complaint mark').waitFor();
  await card(page, 'low').and(page.locator('[data-problem=error]')).waitFor();
});

test('search unfolds what it finds, and markup stays text', async (t) => {
  const { page } = await edit(t, SENTRY.replace('"rest"', '"&lt;img src=x&gt;"').replace('Catch', '<img src=x>'));
  await card(page, 'hurt').click();
  await page.keyboard.press('/');
  await card(page, 'low').waitFor({ state: 'detached' });
  await page.keyboard.press('Control+f');
  await type(page, '<IMG');
  await card(page, '<img src=x>').and(page.locator('[aria-selected=true]')).waitFor();
  assert.equal(await page.locator('img').count(), 0);
});

test('edits outlast a lost connection and a changed file, and closing warns of them', async (t) => {
  const { page, file } = await edit(t, SENTRY);
  await page.route('**/api/*', (route) => route.abort());
  await card(page, 'idle').click();
  await page.keyboard.press('Delete');
  await page.getByText('The connection is lost').waitFor();
  await page.unroute('**/api/*');
  await page.getByText('The connection is lost').waitFor({ state: 'hidden' });

  writeFileSync(file, `${SENTRY}<!-- Theirs. -->`);
  await page.keyboard.press('Control+s');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('dialog').getByText('Download my version').click()]);
  assert.equal(names(readFileSync(await download.path(), 'utf8')), 'choose hurt low rest');
  assert.match(readFileSync(file, 'utf8'), /idle[^]*Theirs/);
  const [warning] = await Promise.all([page.waitForEvent('dialog'), page.close({ runBeforeUnload: true })]);
  assert.equal(warning.type(), 'beforeunload');
  await warning.accept();
});
