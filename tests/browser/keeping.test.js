// The editor changes only what was edited, and loses no work.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { button, card, eventually, field, openTab, program, project, save, start, tab, type, visit } from './harness.js';

const MAIN = `<?xml version="1.0"?>
<root main_tree_to_execute="Main">
    <include path="part.xml"/>
    <BehaviorTree ID="Main">
        <Sequence name="all">
            <!-- On greeting. -->
            <Greet name="greet"  who='{friend}'/> <!-- Be polite. -->
            <!-- On parts. -->
            <SubTree ID="Part" id="agentid"/>
            <Repeat name="twice" num_cycles="2"><SubTree ID="Part" name="again" id="other"/></Repeat>
        </Sequence>
    </BehaviorTree>
    <BehaviorTree ID="Spare">
        <SubTree ID="Part" id="third"/>
    </BehaviorTree>
    <TreeNodesModel>
        <Action ID="Greet"><input_port name="who">Whom to greet</input_port></Action>
    </TreeNodesModel>
</root>
`;
const PART = `<root BTCPP_format="4">
  <BehaviorTree ID="Part">
    <Sequence name="steps">
      <!-- On resting. -->
      <Wait name="rest" seconds="1"/>
    </Sequence>
  </BehaviorTree>
</root>
`;

async function open(t, texts = { 'main.xml': MAIN, 'part.xml': PART }) {
  const files = project(t, texts);
  const run = () => start(t, program, ['edit', files.path('main.xml'), '--no-browser']);
  const server = await run();
  const meaning = (tree) => execFileSync(program, ['tree', 'show', files.path('main.xml'), '--json', '--tree', tree], { stdio: 'pipe', encoding: 'utf8' });
  return { page: await visit(t, server.url), files, server, run, meaning };
}

async function showTree(page, id) {
  await page.getByTitle('Switch between trees').click();
  await page.getByRole('menuitem', { name: id }).click();
}

async function describe(page, node, text) {
  await card(page, node).click();
  await tab(page, 'Node');
  await field(page, 'Description').fill(text);
}

async function addVariable(page, name) {
  await tab(page, 'Blackboard');
  await button(page, 'Add a variable').click();
  await type(page, name);
}

/** Adds a variable to the first file, and a description to the second. */
async function editBoth(page) {
  await addVariable(page, 'mood');
  await showTree(page, 'Part');
  await describe(page, 'rest', 'Mine');
}

test('a file keeps its version when it gains what only version 4 has', async (t) => {
  const { page, files, meaning } = await open(t);
  const before = meaning('Spare');
  await card(page, 'greet').click();
  await type(page, 'ScriptCondition');
  await addVariable(page, 'mood');
  await save(page);
  assert.match(files.read('main.xml'), /<root main_tree_to_execute="Main" BTCPP_format="3">/);
  assert.equal(meaning('Spare'), before);
  await button(page, 'Undo').click();
  await button(page, 'Undo').click();
  await save(page);
  assert.equal(files.read('main.xml'), MAIN);
});

test('a change on disk blocks only a save of that file, and is followed', async (t) => {
  const { page, files } = await open(t);
  await describe(page, 'greet', 'Mine');
  const theirs = PART.replace('"rest"', '"nap"');
  files.write('part.xml', theirs);
  await save(page);
  assert.deepEqual([files.read('main.xml').includes('Mine'), files.read('part.xml')], [true, theirs]);

  await showTree(page, 'Part');
  await describe(page, 'nap', 'Mine too');
  files.write('part.xml', PART);
  await page.getByText('has changed elsewhere').waitFor();
  await page.keyboard.press('Control+s');
  await button(page, 'Overwrite with mine').click();
  await eventually(() => files.read('part.xml'), theirs.replace('"1"', '"1" _description="Mine too"'));

  await addVariable(page, 'mood');
  await describe(page, 'nap', 'Given up');
  files.write('part.xml', PART);
  await page.keyboard.press('Control+s');
  await button(page, 'Take theirs').click();
  await card(page, 'rest').waitFor();
  await save(page);
  assert.deepEqual([files.read('main.xml').includes('mood'), files.read('part.xml')], [true, PART]);
});

async function downloads(page, control) {
  const found = new Map();
  const note = async (download) => found.set(download.suggestedFilename().replace(/\(\d+\)/, ''), readFileSync(await download.path(), 'utf8'));
  page.on('download', note);
  await control.click();
  await eventually(() => found.size, 2);
  page.off('download', note);
  return found;
}

test('every edited file is downloaded, after many saves elsewhere and with the program stopped', async (t) => {
  const { page, server } = await open(t);
  await editBoth(page);
  const other = await openTab(page.context(), server.url);
  for (let round = 0; round < 10; round++) {
    await describe(other, 'greet', `Theirs ${round}`);
    await save(other);
  }
  await page.bringToFront();
  await page.keyboard.press('Control+s');
  const served = await downloads(page, page.getByRole('dialog').getByText('Download my version'));
  await server.stop();
  const offline = await downloads(page, page.locator('.banner button'));
  for (const found of [served, offline]) {
    assert.equal(found.get('part.xml'), PART.replace('"1"', '"1" _description="Mine"'));
    assert.match(found.get('main.xml'), /<Variable name="mood"/);
    assert.equal(found.get('main.xml').replace(/\s*<Blackboard>[^]*<\/Blackboard>| BTCPP_format="3"/g, ''), MAIN);
  }
});

test('unsaved work outlasts a closed tab, and a restart with edits in between', async (t) => {
  const { page, files, server, run } = await open(t);
  const context = page.context();
  await editBoth(page);
  await card(page, 'rest').click();
  await page.close();
  const second = await openTab(context, server.url);
  await button(second, 'Restore').click();
  await server.stop();
  await second.getByText('start it again, and its new page offers them').waitFor();
  await describe(second, 'greet', 'Offline');

  const { url } = await run();
  const third = await openTab(context, url);
  await button(third, 'Restore').click();
  await save(third);
  assert.match(files.read('main.xml'), /name="mood"[^]*who='\{friend\}' _description="Offline"\/> <!-- Be polite[^]*Whom to greet/);
  assert.match(files.read('part.xml'), /On resting[^]*Mine/);
  assert.equal(await (await openTab(context, url)).getByRole('dialog').count(), 0);
});

test('delete, save, undo and save gives the first bytes', async (t) => {
  const { page, files } = await open(t);
  await card(page, 'greet').click();
  await page.keyboard.press('Delete');
  await tab(page, 'Types');
  await button(page, 'Delete the type Greet').click();
  await save(page);
  assert.doesNotMatch(files.read('main.xml'), /Greet/);
  await page.keyboard.press('Control+z');
  await page.keyboard.press('Control+z');
  await save(page);
  assert.equal(files.read('main.xml'), MAIN);
});

test('nodes that move to another file take their comments and their meaning along', async (t) => {
  const { page, files, meaning } = await open(t);
  await card(page, 'greet').click();
  await card(page, 'twice').click({ modifiers: ['Shift'] });
  await card(page, 'twice').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Cut' }).click();
  await save(page);
  await showTree(page, 'Part');
  await card(page, 'steps').click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Paste' }).click();
  await card(page, 'greet').waitFor();
  await save(page);
  assert.doesNotMatch(files.read('main.xml'), /greeting|polite/);
  assert.match(files.read('part.xml'), /<!-- On greeting. -->\s+<Greet [^>]*> <!-- Be polite. -->\s+<Repeat [^>]*_version="3"/);
  assert.match(meaning('Part'), /"id": ?"\{other\}"/);
});

test('the browser is given a link that works once', { skip: process.platform === 'win32' }, async (t) => {
  const files = project(t, { 'main.xml': PART, browser: '#!/bin/sh\nprintf %s "$1" > "$0.new" && mv "$0.new" "$0.link"\n' });
  chmodSync(files.path('browser'), 0o700);
  const { url } = await start(t, program, ['edit', files.path('main.xml')], { env: { ...process.env, BROWSER: files.path('browser') } });
  await eventually(() => existsSync(files.path('browser.link')), true);
  const link = files.read('browser.link');
  assert.ok(link.startsWith('http://127.0.0.1:') && !link.includes(new URL(url).pathname));
  assert.equal((await visit(t, link)).url(), url);
  assert.equal((await fetch(link)).status, 403);
});

/** In the page: one edit of the trees `Main` and `Part`, an undo or a redo, chosen by some numbers below 1. */
async function anyEdit([what, first, second]) {
  const [edits, { store, ...history }, { make, nodesOf }, { addEntry }] = await Promise.all(['edits', 'store', 'elements', 'trees'].map((name) => import(`./${name}.js`)));
  const pick = (list, part) => list[Math.floor(part * list.length)];
  const nodes = store.trees.filter(({ id }) => id !== 'Spare').flatMap(({ element }) => nodesOf(element).slice(1));
  const [node, other] = [first, second].map((part) => pick(nodes, part));
  const added = [make('ScriptCondition', [['code', 'x < 1']]), make('Wait', [['seconds', '${x}']]), make('FallbackStar')];
  const beside = { where: 'after', node: other };
  const ways = [
    () => edits.insert('add', [pick(added, second)], edits.spotAt(node)),
    () => history.edit('variable', () => addEntry('Blackboard', make('Variable', [['name', `v${store.revision}`], ['type', 'f32']]))),
    () => history.edit('guard', () => history.setAttribute(node, '_skipIf', `é < "${first}"`)),
    () => nodes.length > 2 && !node.children.length && edits.remove([node]),
    () => edits.canMove([node], beside) && edits.move([node], beside),
    () => edits.duplicate([node]),
    () => edits.wrap([node], { id: 'Inverter', kind: 'decorator' }),
    history.undo,
    history.undo,
    history.redo,
  ];
  pick(ways, what)();
}

const SCRIPTED = MAIN.replace('id="agentid"', 'id="agentid" _skipIf="tired"').replaceAll('\n', '\r\n');

for (const [seed, main, part] of [[1, MAIN, PART], [2, MAIN, PART.replace(' BTCPP_format="4"', '')], [3, SCRIPTED, PART], [4, SCRIPTED, PART.replace('"4"', '"3"')]]) {
  test(`random edits, saves and undos keep the bytes and the meaning of the rest, seed ${seed}`, async (t) => {
    const { page, files, meaning } = await open(t, { 'main.xml': main, 'part.xml': part });
    let state = seed;
    const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
    const comments = (text) => text.match(/<!--.*?-->/g).sort();
    const [spare, untouched] = [meaning('Spare'), main.slice(main.indexOf('<BehaviorTree ID="Spare">'))];
    for (let round = 0; round < 12; round++) {
      for (let edits = 0; edits < 3; edits++) await page.evaluate(anyEdit, [random(), random(), random()]);
      await save(page);
      assert.ok(files.read('main.xml').endsWith(untouched));
      assert.equal(meaning('Spare'), spare);
      assert.deepEqual(comments(files.read('main.xml') + files.read('part.xml')), comments(main + part));
    }
    while (await button(page, 'Undo').isEnabled()) await page.keyboard.press('Control+z');
    await save(page);
    assert.deepEqual([files.read('main.xml'), files.read('part.xml')], [main, part]);
  });
}

test('a change on disk leaves the selection and the field of a node that it does not touch', async (t) => {
  const { page, files } = await open(t);
  await card(page, 'greet').click();
  await page.keyboard.press('F2');
  files.write('main.xml', MAIN.replace('"twice"', '"thrice"'));
  await card(page, 'thrice').waitFor();
  await page.keyboard.press('End');
  await type(page, 'ing');
  await save(page);
  assert.equal(files.read('main.xml'), MAIN.replace('"twice"', '"thrice"').replace('"greet"', '"greeting"'));
});

test('taking their version warns of nodes that were moved into it, and the cut can be undone', async (t) => {
  const { page, files } = await open(t);
  await showTree(page, 'Part');
  await card(page, 'rest').click();
  await page.keyboard.press('Control+x');
  await showTree(page, 'Main');
  await card(page, 'all').click();
  await page.keyboard.press('Control+v');
  await card(page, 'rest').waitFor();
  files.write('main.xml', MAIN.replace('"twice"', '"thrice"'));
  await page.keyboard.press('Control+s');
  await page.getByRole('dialog').getByText(/has nodes from .*part\.xml/).waitFor();
  await button(page, 'Take theirs').click();
  await card(page, 'thrice').waitFor();
  await page.keyboard.press('Control+z');
  await page.locator('body:not([data-dirty])').waitFor();
});
