// The console's pages for reviews, conditions, history, money and rooms, as each kind of person meets them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'node:test';
import { DANA, DEVON, MARKUP, OLGA, OMAR, RITA, assertAccessible, company, finish, follow, press, region, see, seeNo } from './browser.mjs';
import { BINARY, PAYMENTS, ballot } from './harness.mjs';
import { ANONYMOUS, DIFF, INVENTED, RULE, TRAVERSAL, raising, signingBoard } from './scripted-review.mjs';

const DAY_MS = 86_400_000;
const askForReview = ({ ask }, more) => ask('', 'squad_review', { subject: DIFF, subjectName: 'downloads.diff', ...more });
const finding = (page, { title }) => page.getByRole('article', { name: title });
const menu = async (page) => (await page.getByRole('navigation', { name: 'Main' }).getByRole('link').allInnerTexts()).join(', ');
const day = (fromToday) => new Date(Date.now() + fromToday * DAY_MS).toISOString().slice(0, 10);

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, name)]);
  return { name: download.suggestedFilename(), path: await download.path(), text: readFileSync(await download.path(), 'utf8') };
}

/** Drops files on the page. Each is a name and its bytes. */
const drop = (page, files) =>
  page.evaluate(
    (files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    Object.entries(files).map(([name, content]) => [name, [...Buffer.from(content)]]),
  );

test("a review's page leads with its record, and each finding can be checked", async (t) => {
  const site = await company(t, raising([TRAVERSAL, ANONYMOUS, INVENTED]), { prepare: signingBoard });
  const { page, faults, cwd, signIn } = site;
  const runId = await finish(site, await askForReview(site));
  await signIn(`#/runs/${runId}`, OLGA);

  await see(region(page, 'Verdict'), '1 blocker, 1 condition, 1 note. 1 file read, 1 skipped.');
  const headings = await page.getByRole('main').getByRole('heading').allInnerTexts();
  assert.deepEqual(headings.slice(0, 4), ['Review of the diff in downloads.diff', 'Stop', 'Findings', TRAVERSAL.title]);

  const blocker = finding(page, TRAVERSAL);
  assert.deepEqual(await blocker.locator('mark').allInnerTexts(), [TRAVERSAL.quote]);
  assert.deepEqual(await blocker.locator('.number').allInnerTexts(), ['20', '21', '21', '22', '23', '24', '25']);
  await see(blocker.locator('[data-change=removed]'), 'send_from_directory(ROOT, name)');
  for (const text of ['app/files.py:22', 'Raised by Tester, Security', RULE, 'security.md:3', 'Upheld it.', 'Nothing between the route']) await see(blocker, text);
  for (const text of ['as a blocker', 'counts as a condition', 'The route already needs a sign-in.']) await see(finding(page, ANONYMOUS), text);
  assert.deepEqual(await finding(page, ANONYMOUS).locator('mark').allInnerTexts(), [ANONYMOUS.quote, '@login_required']);
  await see(finding(page, INVENTED), 'Quote not found.');
  await seeNo(page, INVENTED.quote);
  await see(region(page, 'Coverage'), 'static/logo.png');
  await see(region(page, 'Record'), /^Signed$/);
  await assertAccessible(page);

  assert.match((await downloaded(page, 'Markdown')).text, /Verdict: Stop/);
  assert.equal(JSON.parse((await downloaded(page, 'SARIF')).text).runs[0].results.length, 3);
  for (const [format, ending] of Object.entries({ HTML: 'html', JSON: 'json', PowerPoint: 'pptx', 'Jira CSV': 'csv', 'Azure Boards CSV': 'azure.csv' })) {
    assert.equal((await downloaded(page, format)).name, `decision-${runId.slice(0, 8)}.${ending}`);
  }
  const { path } = await downloaded(page, 'Attestation');
  assert.throws(() => execFileSync(BINARY, ['verify', path, '--key', 'board.key.pub'], { cwd, env: {}, stdio: 'ignore' }), { status: 3 });

  const store = new DatabaseSync(join(cwd, '.squad-mcp/squad.sqlite'));
  store.exec(`PRAGMA busy_timeout = 20000;
    UPDATE records SET value = CAST(replace(CAST(value AS TEXT), '"verdict":"Stop"', '"verdict":"Go"') AS BLOB) WHERE collection = 'runs'`);
  store.close();
  await page.reload();
  await region(page, 'Verdict').getByRole('heading', { name: 'Altered after signing' }).waitFor();
  await see(page.getByRole('status'), 'Completed. Altered after signing.');
  assert.equal(await page.locator('main .verdict.good, main .badge.good').count(), 0);
  await assertAccessible(page);
  assert.deepEqual(faults, []);
});

test('a review that did not finish has no verdict, and names what was not read', async (t) => {
  const site = await company(t, (call) => (call.prompt.includes('attack paths') ? 'No JSON.' : raising([TRAVERSAL])(call)));
  const { page, faults, signIn } = site;
  await signIn(`#/runs/${await finish(site, await askForReview(site))}`, OLGA);
  await region(page, 'Verdict').getByRole('heading', { name: 'No verdict: this run failed' }).waitFor();
  await see(region(page, 'Verdict'), '0 files read, 1 not read');
  await see(region(page, 'Coverage'), '1 file not read');
  await see(page, 'Findings so far');
  assert.equal(await finding(page, TRAVERSAL).getByRole('button').count(), 0);
  await assertAccessible(page);
  assert.deepEqual(faults, []);
});

test('someone with no role pastes a diff, sees seats and cost, asks, and follows up its verdict', async (t) => {
  const site = await company(t, raising([TRAVERSAL]));
  const { page, faults, model, as, signIn } = site;
  await signIn('', DANA);
  await see(page, 'No runs yet');
  assert.equal(await menu(page), 'My runs, Conditions, New review');
  await assertAccessible(page);

  await follow(page, 'New review');
  const [terms, sending] = [region(page, 'Before you ask'), page.getByRole('button', { name: 'Ask for this review' })];
  await page.getByLabel('A diff or a document').fill(DIFF);
  await page.getByLabel('Name').fill('downloads.diff');
  await assertAccessible(page);
  await press(page, 'Show seats and cost');
  for (const text of ['Security', 'Tester', 'Expected', 'Worst case', '$25.00', 'app/files.py', '1 file skipped']) await see(terms, text);
  await assertAccessible(page);
  assert.deepEqual((await as(OLGA, '/admin/runs')).runs, []);

  const expected = await terms.locator('dd').first().innerText();
  await page.getByLabel('Project').fill('Files!');
  assert.equal(await sending.count(), 0);
  await press(page, 'Show seats and cost');
  await see(page, 'must be lower-case letters');
  await page.getByLabel('Project').fill('Files');
  await press(page, 'Show seats and cost');
  await sending.click();
  await see(page, 'Waiting for an operator');
  await see(page.getByRole('article'), expected);
  assert.equal(await page.getByRole('button', { name: /Approve|Reject/ }).count(), 0);
  await assertAccessible(page);
  assert.equal(model.calls.length, 0);

  await finish(site, page.url().split('/').pop());
  await see(region(page, 'Verdict'), 'Stop');
  assert.equal(await finding(page, TRAVERSAL).getByRole('button').count(), 0);
  assert.match((await downloaded(page, 'Markdown')).text, /Project:\W+files/);

  await follow(page, 'Review a new version');
  await page.getByLabel('A diff or a document').fill(DIFF);
  await press(page, 'Show seats and cost');
  await sending.click();
  await see(page, 'Waiting for an operator');
  await finish(site, page.url().split('/').pop());
  await see(region(page, 'Verdict'), '0 fixed, 1 still open, 0 new');
  await assertAccessible(page);
  assert.deepEqual(faults, []);
});

test('a dropped file is read as it was saved, and one that is no text leaves the box as it is', async (t) => {
  const { page, faults, signIn } = await company(t);
  await signIn('#/review', DANA);
  const [box, text] = [page.getByLabel('A diff or a document'), '# 設計\n\nKeep the café open.\n'];
  await box.waitFor();
  const saved = { 'plain.md': text, 'notepad.md': `\ufeff${text.replaceAll('\n', '\r\n')}`, 'powershell.md': Buffer.from(`\ufeff${text}`, 'utf16le') };
  for (const [name, content] of Object.entries(saved)) {
    await drop(page, { [name]: content });
    await see(region(page, 'Before you ask'), name);
    assert.equal(await box.inputValue(), text);
  }
  await see(page, 'They read it as a document');

  for (const [files, cause] of [
    [{ 'old.txt': Buffer.from('café', 'latin1') }, 'not UTF-8'],
    [{ 'design.pdf': '%PDF-1.7' }, 'a PDF or an Office file'],
    [{ 'blank.md': '\n' }, 'is empty'],
    [{ 'a.md': text, 'b.md': text }, 'one file at a time'],
  ]) {
    await drop(page, files);
    await see(page, cause);
  }
  await page.locator('[type=file]').setInputFiles({ name: 'large.md', mimeType: 'text/plain', buffer: Buffer.alloc(1_200_000, 'a ') });
  await see(page, 'over the limit of 1 MB');
  await page.reload();
  assert.deepEqual([await box.inputValue(), await page.getByLabel('Name').inputValue()], [text, 'powershell.md']);

  await box.fill('Typed by hand.');
  await drop(page, { 'plain.md': text });
  await see(page, 'Replace the text in the box?');
  assert.equal(await box.inputValue(), 'Typed by hand.');
  await press(page, 'Replace it');
  await see(region(page, 'Before you ask'), 'plain.md');
  assert.deepEqual(faults, []);
});

test("a requester sees and withdraws only their own runs, and a reader sees the tenant's with no controls", async (t) => {
  const site = await company(t, raising([TRAVERSAL]));
  const { page, faults, url, ask, as, signIn, switchTo } = site;
  const [decided, held] = [await finish(site, await askForReview(site)), await ask(PAYMENTS)];
  const own = (await as(DEVON, '/me/reviews', { subject: 'A plan.', subjectName: 'plan.md' })).runId;

  await signIn('', DEVON);
  await see(page, 'Review plan.md');
  assert.equal(await page.locator('tbody tr').count(), 1);
  await follow(page, 'Conditions');
  await see(page, 'No open conditions');
  await page.goto(`${url}/console#/runs/${decided}`);
  await see(page, 'Nothing is at this address');
  await page.goto(`${url}/console#/spend`);
  await see(page, 'You need the operator role');
  await assertAccessible(page);
  await page.goto(`${url}/console#/runs/${own}`);
  await page.getByText('Cancel this run').click();
  await press(page, 'Cancel for good');
  await see(region(page, 'Audit trail'), 'Cancelled by Devon');

  await switchTo(RITA);
  await follow(page, 'History');
  await see(page, PAYMENTS);
  assert.equal(await page.locator('tbody tr').count(), 3);
  assert.equal(await menu(page), 'History, Conditions, New review');
  for (const [hash, text] of [[`runs/${held}`, 'Waiting for an operator'], [`runs/${decided}`, TRAVERSAL.fix.slice(0, 4)], ['conditions', 'Under a day old']]) {
    await page.goto(`${url}/console#/${hash}`);
    await see(page, text);
    assert.equal(await page.getByRole('button', { name: /Approve|Reject|Close|Waive/ }).count(), 0);
    await seeNo(page, /Cancel this run|Review a new version/);
    await assertAccessible(page);
  }
  assert.deepEqual(faults, []);
});

test('a page that needs another scope asks the provider for it, and comes back', async (t) => {
  const { page, faults, account, signIn } = await company(t);
  await signIn('#/review', { ...DANA, scp: '' });
  await see(page, 'needs the scope Squad.Review');
  await assertAccessible(page);
  const [asked] = await Promise.all([page.waitForRequest(/\/authorize\?/), press(page, 'Ask for it')]);
  assert.equal(new URL(asked.url()).searchParams.get('scope'), 'openid profile Squad.Review');
  await see(page, 'did not grant it');

  account.claims = DANA;
  await press(page, 'Ask for it');
  await page.getByLabel('A diff or a document').waitFor();
  assert.deepEqual(faults, []);
});

test('open conditions are listed by project and age, and an operator closes and waives them with a reason', async (t) => {
  const script = (call) => (call.schema === 'ballot' ? ballot('Conditional', { conditions: [`Rehearse ${MARKUP}`] }) : raising([TRAVERSAL, ANONYMOUS])(call));
  const site = await company(t, script);
  const { page, faults, url, ask, signIn } = site;
  await signIn('#/conditions', OLGA);
  await see(page, 'No open conditions');
  await assertAccessible(page);
  await finish(site, await ask(PAYMENTS, 'squad_run', { project: 'payments' }));
  const review = await finish(site, await askForReview(site, { project: 'files' }));
  await page.clock.setFixedTime(Date.now() + 10 * DAY_MS + 60_000);
  await page.reload();
  await see(region(page, 'payments'), MARKUP);
  await see(region(page, 'files'), '10 days old');
  assert.deepEqual(await page.getByRole('heading', { level: 2 }).allInnerTexts(), ['payments 1', 'files 2']);
  await assertAccessible(page);

  await page.getByLabel('Age').selectOption('30');
  await see(page, 'No conditions match');
  await page.getByLabel('Age').selectOption('7');
  await page.getByRole('combobox', { name: 'Project' }).selectOption('files');
  await see(page, TRAVERSAL.title);
  await seeNo(page, MARKUP);
  assert.equal(page.url(), `${url}/console#/conditions?project=files&age=7`);

  const dialog = page.getByRole('dialog');
  await page.getByRole('listitem').filter({ hasText: ANONYMOUS.title }).getByRole('button', { name: /^Waive/ }).click();
  await dialog.getByLabel('Reason').fill(' ');
  await press(dialog, 'Waive it');
  await see(dialog, 'must give the reason');
  await assertAccessible(page);
  await dialog.getByLabel('Reason').fill('The route needs a sign-in.');
  await press(dialog, 'Waive it');
  await seeNo(page, ANONYMOUS.title);
  await page.getByLabel('Status').selectOption('waived');
  await see(page, 'Waived by Olga');

  await page.goto(`${url}/console#/runs/${review}`);
  await see(finding(page, ANONYMOUS), 'The route needs a sign-in.');
  await finding(page, TRAVERSAL).getByRole('button', { name: /^Close/ }).click();
  await dialog.getByLabel('Reason').fill('Reverted.');
  await press(dialog, 'Close as fixed');
  await see(finding(page, TRAVERSAL), 'Fixed blocker');
  await see(region(page, 'Verdict'), '2 closed since');
  await see(region(page, 'Audit trail'), 'Reverted.');
  assert.equal(await page.evaluate(() => document.activeElement.ariaLabel), TRAVERSAL.title);
  assert.deepEqual([faults, await page.evaluate(() => window.planted)], [[], undefined]);
});

test('history is searched by text, requester, project and date, with the filters in the address', async (t) => {
  const site = await company(t, raising([TRAVERSAL]));
  const { page, faults, url, ask, as, signIn } = site;
  await finish(site, await askForReview(site, { project: 'files' }));
  await ask('決済の移行を金曜日に出荷すべきか', 'squad_run', { project: 'payments' });
  await as(DEVON, '/me/reviews', { subject: 'A plan.', subjectName: 'R&D #1.md' });
  await signIn('#/runs', OLGA);
  const shows = (...titles) =>
    page.waitForFunction((titles) => String([...document.querySelectorAll('tbody a')].map((a) => a.textContent)) === titles, String(titles));
  const [devons, japanese, review] = ['Review R&D #1.md', '決済の移行を金曜日に出荷すべきか', 'Review the diff in downloads.diff'];
  await shows(devons, japanese, review);

  for (const [name, typed, ...titles] of [
    ['Search', '移行', japanese],
    ['Search', 'ANY FILE server', review],
    ['Search', 'r&d #1', devons],
    ['Requester', 'dana', japanese, review],
    ['Project', 'Files', review],
    ['From', day(1)],
    ['To', day(-1)],
  ]) {
    await page.getByLabel(name, { exact: true }).fill(typed);
    await shows(...titles);
    await page.reload();
    assert.equal(await page.getByLabel(name, { exact: true }).inputValue(), typed);
    await (titles.length > 0 ? shows(...titles) : see(page, 'No runs match'));
    await page.getByLabel(name, { exact: true }).clear();
    await shows(devons, japanese, review);
  }

  await page.goto(`${url}/console#/runs?text=review&requester=dana&project=files&from=${day(-1)}&to=${day(1)}&verdict=Stop`);
  await shows(review);
  await assertAccessible(page);
  await page.getByLabel('From').fill(day(2));
  await see(page, 'ends before it begins');
  await shows();
  assert.deepEqual(faults, []);
});

test('a standing approval and a budget are granted, seen against their use, and revoked', async (t) => {
  const { page, faults, ask, as, signIn } = await company(t);
  await signIn('#/budgets', OLGA);
  const [standing, budgets, dialog] = [region(page, 'Standing approvals'), region(page, 'Budgets'), page.getByRole('dialog')];
  await see(standing, 'every gated run waits');
  await assertAccessible(page);

  await press(page, 'Grant an approval');
  for (const [name, typed] of Object.entries({ Group: 'developers', 'Most for one run': '5', 'Most in all': '50.5', 'Last day': day(30) })) {
    await dialog.locator('input').and(dialog.getByLabel(name)).fill(typed);
  }
  await assertAccessible(page);
  await press(dialog, 'Grant it');
  await see(standing, '$0.00 of $50.50');

  const runId = await ask(PAYMENTS);
  const { outcome, usage, requester } = await as(OMAR, `/admin/runs/${runId}`);
  assert.deepEqual([outcome, usage.estimatedCostUsd], ['completed', 0.216]);
  await page.reload();
  await see(standing, 'It has released 1 run');
  await see(standing, '$0.216 of $50.50');

  await press(page, 'Set a budget');
  await dialog.getByRole('combobox', { name: 'For' }).selectOption('subject');
  assert.equal(await dialog.locator('datalist option').getAttribute('value'), requester.subject);
  await dialog.getByLabel('Subject').fill('dana');
  await dialog.getByLabel('Most in a month').fill('0.2');
  await press(dialog, 'Set it');
  for (const text of ['Dana', '$0.216 of $0.20', 'Used up']) await see(budgets, text);
  await press(page, 'Change the budget of Dana');
  await dialog.getByLabel('Most in a month').fill('30');
  await press(dialog, 'Set it');
  await see(budgets, '$29.78 left');
  await assertAccessible(page);

  await press(page, 'Revoke the budget of Dana');
  await press(dialog, 'Revoke it');
  await see(budgets, 'None is set');
  await press(page, 'Revoke the standing approval of developers');
  await dialog.getByLabel('Comment').fill('The pilot is over.');
  await press(dialog, 'Revoke it');
  await standing.getByText('1 expired or revoked').click();
  await see(standing, 'revoked by Olga');
  assert.equal((await as(OMAR, `/admin/runs/${await ask(PAYMENTS)}`)).outcome, 'held');
  assert.ok((await as(OMAR, '/admin/audit')).events.some(({ comment }) => comment === 'The pilot is over.'));

  await follow(page, 'Spend');
  for (const [name, row] of Object.entries({ 'By person': 'Dana', 'By group': 'developers', 'By model': 'scripted' })) {
    await see(region(page, name).getByRole('listitem').filter({ hasText: row }), '$0.216');
  }
  await assertAccessible(page);
  assert.deepEqual(faults, []);
});

test('a room is followed and answered', async (t) => {
  const { page, faults, client, signIn } = await company(t, undefined, { settings: { SQUAD_MCP_TOOLSETS: 'squad,team' } });
  const call = async (name, input) => (await client.callTool({ name, arguments: input })).structuredContent;
  await signIn('#/rooms', DANA);
  await see(page, 'No rooms');
  const { team } = await call('team_create', { name: 'Checkout', lead_agent_id: 'lead-1', member_agent_ids: ['ann'], description: MARKUP });
  for (let number = 1; number <= 105; number++) await call('room_post_message', { sender: 'ann', body: `Step ${number} is done.` });
  await page.reload();
  await see(page, MARKUP);
  await assertAccessible(page);

  await follow(page, 'Checkout');
  const log = page.getByRole('log');
  await see(log, 'Step 105 is done.');
  assert.equal(await log.getByRole('listitem').count(), 100);
  await press(page, 'Earlier messages');
  await see(log, 'Step 1 is done.');
  assert.equal(await log.getByRole('listitem').count(), 105);

  await page.getByRole('textbox', { name: 'Message' }).pressSequentially('Yes, ');
  const { message: start } = await call('room_post_message', { sender: 'lead-1', body: 'Tidy the tables.' });
  const { message: question } = await call('room_post_message', { sender: 'ann', reply_to: start.id, body: `@user may I drop \`orders_old\`? ${MARKUP}` });
  const asked = log.getByRole('listitem').filter({ hasText: 'For you' });
  assert.equal(await asked.locator('code').innerText(), 'orders_old');
  await asked.getByRole('button', { name: /^Reply/ }).click();
  await page.keyboard.type('go ahead, and tell @nobody.');
  await assertAccessible(page);
  await page.keyboard.press('Control+Enter');
  await see(log, 'Not delivered to nobody');
  const [answer] = (await call('room_read_messages', { after_seq: question.seq })).messages;
  assert.deepEqual([answer.sender, answer.reply_to, answer.body], ['user', question.id, 'Yes, go ahead, and tell @nobody.']);
  assert.equal((await call('inbox_count', { agent_id: 'ann' })).unread, 1);

  await call('team_delete', { team_id: team.id });
  await see(page, 'This team is disbanded');
  assert.equal(await page.getByRole('textbox').count(), 0);
  assert.deepEqual([faults, await page.evaluate(() => window.planted)], [[], undefined]);
});
