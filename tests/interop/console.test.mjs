// The console's sign-in, and the way of a run from its hold to its end.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { test } from 'node:test';
import { MARKUP, OPERATOR, assertAccessible, deployment, newTab, press, region, see } from './browser.mjs';
import { AUDIENCE, PAYMENTS, admin, ballot, scriptedModel, serve } from './harness.mjs';
import { PROXIES } from './nginx.mjs';

test('an operator signs in, approves a run, and watches it reach a verdict', async (t) => {
  const voting = Promise.withResolvers();
  const { page, faults, url, identity, model, ask, signIn } = await deployment(t, async ({ schema }) => {
    if (schema !== 'ballot') return undefined;
    await voting.promise;
    return ballot('Conditional', { conditions: ['Rehearse the rollback'] });
  });
  const runId = await ask(PAYMENTS);
  const authorization = page.waitForRequest(/\/authorize\?/);
  const exchange = page.waitForRequest(`${identity.server.issuer.url}/token`);
  await signIn(`#/runs/${runId}`);

  await page.getByRole('heading', { level: 1, name: PAYMENTS }).waitFor();
  assert.equal(page.url(), `${url}/console#/runs/${runId}`);
  const asked = new URL((await authorization).url()).searchParams;
  const verifier = (await exchange).postDataJSON().code_verifier;
  assert.equal(asked.get('client_id'), 'console');
  assert.equal(asked.get('code_challenge'), createHash('sha256').update(verifier).digest('base64url'));
  for (const text of ['The council sits', 'Cost manager', 'Worst case', 'Left this month'])
    await see(page.getByRole('article'), text);
  await assertAccessible(page);
  assert.equal(model.calls.length, 0);

  await page.getByRole('textbox', { name: 'Comment' }).fill('Within budget.');
  const approval = page.waitForRequest(`${url}/admin/approve`);
  await press(page, 'Approve');
  assert.equal((await approval).headers()['if-match'], '"1"');
  await see(page, '3 of 9');
  await region(page, 'Timeline').getByRole('img', { name: 'Working' }).nth(3).waitFor();
  await assertAccessible(page);

  voting.resolve();
  await see(page, '9 of 9');
  await see(region(page, 'Verdict'), 'Go with conditions');
  await see(region(page, 'Council').getByRole('row', { name: /^Security/ }), 'Rehearse the rollback');
  await see(region(page, 'Audit trail'), 'Approved by operator');
  await see(region(page, 'Audit trail'), 'Within budget.');
  await see(region(page, 'Audit trail'), 'Decided Go with conditions');
  await assertAccessible(page);

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Download Markdown')]);
  assert.match(readFileSync(await download.path(), 'utf8'), /## Council Verdict/);

  await page.getByRole('link', { name: 'Spend' }).click();
  await page.getByRole('img', { name: /spent against a cap/ }).waitFor();
  await see(region(page, 'By role'), 'Researcher');
  await assertAccessible(page);
  await press(page, 'Previous month');
  await see(page, 'Nothing spent in this month');
  assert.deepEqual(faults, []);
});

test('a comment outlives new arrivals, and a rejection by keyboard calls no model', async (t) => {
  const { page, faults, model, ask, signIn } = await deployment(t);
  await signIn();
  await see(page, 'Nothing is waiting');
  await ask(PAYMENTS);
  const card = page.getByRole('article', { name: PAYMENTS });
  await card.getByRole('textbox').pressSequentially('Not on');
  await ask('Plan the new search page');
  await see(page.getByRole('article').nth(1), 'No council sits');
  await page.keyboard.type(' a Friday.');
  await assertAccessible(page);

  for (const key of ['Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
  await see(card, 'Rejected by operator');
  await card.getByRole('link', { name: 'Open it' }).click();
  await see(region(page, 'Audit trail'), 'Rejected by operator');
  await see(region(page, 'Audit trail'), 'Not on a Friday.');
  assert.equal(model.calls.length, 0);
  assert.deepEqual(faults, []);
});

test('markup from a caller, a model or an operator is shown inert', async (t) => {
  const answer = `${MARKUP}\n\n**Bold** ![a chart](http://127.0.0.1/planted) [trap](javascript:window.planted=1) [guide](https://example.com/)`;
  const { page, faults, ask, signIn } = await deployment(t, ({ schema }) =>
    schema === 'ballot' ? ballot('Block', { blockingIssues: [MARKUP], rationale: MARKUP }) : answer,
  );
  const assertInert = async (scope) => {
    await see(scope, MARKUP);
    assert.equal(await page.locator('main :is(img, script, [onerror], [href^="javascript"])').count(), 0);
    assert.equal(await page.evaluate(() => window.planted), undefined);
  };
  await ask(`${MARKUP} ${PAYMENTS}`);
  await signIn();
  await assertInert(page.getByRole('article'));
  await page.getByRole('textbox').fill(MARKUP);
  await press(page, 'Approve');

  await see(region(page, 'Verdict'), 'Stop');
  for (const name of ['Request', 'Blockers and conditions', 'Council', 'Artifact', 'Audit trail']) await assertInert(region(page, name));
  await see(region(page, 'Artifact').locator('strong'), 'Bold');
  assert.equal(await page.getByRole('link', { name: 'guide' }).first().getAttribute('rel'), 'noopener noreferrer');
  await assertAccessible(page);
  await page.getByRole('link', { name: 'History' }).click();
  await assertInert(page.getByRole('table').filter({ hasText: 'Outcome' }));
  assert.deepEqual(faults, []);
});

test('a failed run is retried, and a running one cancelled', async (t) => {
  let answer = '';
  const { page, faults, ask, signIn } = await deployment(t, () => answer);
  await signIn(`#/runs/${await ask(PAYMENTS)}`);
  await press(page, 'Approve');
  await see(page, 'This run failed');
  await assertAccessible(page);

  answer = new Promise(() => {});
  await press(page, 'Retry from the failed step');
  await page.getByText('Cancel this run').click();
  await press(page, 'Cancel for good');
  await see(region(page, 'Audit trail'), 'Retried by operator');
  await see(region(page, 'Audit trail'), 'Cancelled by operator');
  assert.deepEqual(faults, []);
});

test('history is paged, and a filter reads past pages with no match', async (t) => {
  const { page, faults, url, identity, ask, signIn } = await deployment(t);
  const [runId, operator] = [await ask(PAYMENTS), await identity.token(OPERATOR)];
  await admin(url, operator, 'approve', runId);
  await signIn(`#/runs/${runId}`);
  await see(page, '9 of 9');
  for (let number = 1; number <= 26; number++) await ask(`Explain topic ${number}`, 'squad_research');

  await page.getByRole('link', { name: 'History' }).click();
  await see(page, 'Explain topic 26');
  assert.equal(await page.locator('tbody tr').count(), 25);
  await assertAccessible(page);
  await page.getByRole('link', { name: 'Older runs' }).click();
  await see(page, PAYMENTS);
  await page.getByRole('link', { name: 'Newest runs' }).click();
  await see(page, 'Explain topic 26');

  await page.getByLabel('Verdict').selectOption('Go');
  await see(page, PAYMENTS);
  assert.equal(await page.locator('tbody tr').count(), 1);
  await page.getByLabel('Outcome').selectOption('failed');
  await see(page, 'No runs match');
  assert.deepEqual(faults, []);
});

test('a missing role, an expired token and a sign-in from elsewhere are each explained', async (t) => {
  const { page, faults, url, identity, account, signIn } = await deployment(t);
  account.claims = { oid: 'bystander' };
  await signIn('#/budgets');
  await see(page, 'You need the operator role');
  await assertAccessible(page);

  account.claims = { ...OPERATOR, exp: 1 };
  await press(page, 'Signed in as bystander');
  await press(page, 'Switch account');
  await press(page, 'Sign in with another account');
  await page.getByRole('heading', { name: 'Sign in again' }).waitFor();

  account.claims = OPERATOR;
  identity.server.service.once('beforeAuthorizeRedirect', (redirect) =>
    redirect.url.searchParams.set('state', 'another'),
  );
  await press(page, 'Sign in');
  await see(page, 'not started in this tab');
  assert.equal(page.url(), `${url}/console#/budgets`);

  await press(page, 'Sign in');
  await see(page, 'Standing approvals');
  await page.goto(`${url}/console#token=planted`);
  await page.waitForURL(`${url}/console#/`);
  await see(page, 'Nothing is waiting');
  await press(page, 'Signed in as operator');
  await press(page, 'Sign out');
  assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  assert.deepEqual(faults, []);
});

test("the local trial's link signs in, and leaves its token in no address or log line", async (t) => {
  const { child, url, printed, output } = await serve(t, (await scriptedModel(t)).settings);
  const link = await printed(/Console: (\S+)\s/);
  const token = link.split('#token=')[1];
  const { page, faults, roots } = await newTab(t);
  roots.push(url);
  const printedBefore = output().length;

  await page.goto(link);
  await see(page, 'Nothing is waiting');
  assert.equal(page.url(), `${url}/console#/`);
  const { entries } = await (await page.context().newCDPSession(page)).send('Page.getNavigationHistory');
  assert.ok(entries.every((entry) => !entry.url.includes(token)));
  await page.reload();
  await see(page, 'Nothing is waiting');
  await assertAccessible(page);

  await page.goto(`${url}/console#token=stale`);
  await see(page, 'That token does not work');
  await assertAccessible(page);
  await page.getByLabel('paste the link').fill(link);
  await press(page, 'Sign in');
  await see(page, 'Nothing is waiting');
  assert.ok(!output().slice(printedBefore).includes(token));

  child.kill('SIGKILL');
  await see(page, 'The server did not answer');
  assert.deepEqual(faults, []);
});

test('a run whose record is damaged is named, and the others are listed', async (t) => {
  const { page, faults, url, cwd, ask, signIn } = await deployment(t);
  const damaged = await ask('Rename the ledger');
  await ask(PAYMENTS);
  const store = new DatabaseSync(join(cwd, '.squad-mcp/squad.sqlite'));
  store.exec('PRAGMA busy_timeout = 20000');
  store.prepare("UPDATE records SET value = substr(value, 1, 40) WHERE collection = 'runs' AND name = ?").run(Buffer.from(damaged));
  store.close();

  await signIn();
  for (const heading of ['Waiting for you', 'History']) {
    await page.getByRole('heading', { level: 1, name: heading }).waitFor();
    await see(page, `The record runs/${damaged} is damaged`);
    await see(page, PAYMENTS);
    await assertAccessible(page);
    await page.goto(`${url}/console#/runs`);
  }
  assert.deepEqual(faults, []);
});

test("an operator reads a review's subject before approving it, and then its record", async (t) => {
  const finding = { severity: 'blocker', title: 'It runs a script', path: 'page.html', quote: MARKUP, why: MARKUP, fix: 'Drop it.' };
  const { page, faults, ask, signIn } = await deployment(t, ({ schema }) =>
    JSON.stringify(schema === 'findings' ? { summary: '', findings: [finding], lookups: [] } : { rulings: [] }),
  );
  const runId = await ask('Check the page', 'squad_review', { subject: `<h1>Shop</h1>\n${MARKUP}\n`, subjectName: 'page.html' });
  await signIn(`#/runs/${runId}`);
  await page.getByText(/^Subject, \d+ characters/).click();
  await see(page.getByRole('article'), MARKUP);
  await assertAccessible(page);

  await press(page, 'Approve');
  await see(region(page, 'Findings'), 'It runs a script');
  await see(page, 'page.html:2');
  assert.equal(await page.locator('mark').innerText(), MARKUP);
  await assertAccessible(page);
  assert.deepEqual([faults, await page.evaluate(() => window.planted)], [[], undefined]);
});

for (const [route, proxy] of Object.entries(PROXIES)) {
  for (const path of ['/console', '/console/']) {
    test(`an operator signs in at /squad${path} and approves a run, ${route}`, async (t) => {
      const { page, faults, url, strays, model, ask } = await deployment(t, undefined, { proxy });
      page.on('response', (response) => response.status() >= 400 && faults.push(`${response.status()} ${response.url()}`));
      await ask(PAYMENTS);
      await page.goto(`${url}${path}`);
      const [authorization] = await Promise.all([page.waitForRequest(/\/authorize\?/), press(page, 'Sign in')]);
      const asked = new URL(authorization.url()).searchParams;
      assert.equal(asked.get('redirect_uri'), `${url}/console`);
      assert.deepEqual(asked.get('scope').split(' ').sort(), [`${AUDIENCE}/Squad.Run`, 'openid', 'profile']);

      await see(page.getByRole('article'), PAYMENTS);
      assert.equal(model.calls.length, 0);
      await press(page, 'Approve');
      await see(page, '9 of 9');
      await see(region(page, 'Audit trail'), 'Approved by operator');
      assert.deepEqual([faults, strays()], [[], []]);
    });
  }

  test(`a deck's link downloads it, ${route}`, async (t) => {
    const settings = { SQUAD_MCP_ENABLE_RENDER_PPTX: 'true' };
    const { page, faults, url, strays, client } = await deployment(t, undefined, { proxy, settings });
    const rendered = await client.callTool({ name: 'squad_render_pptx', arguments: { contentYaml: 'slides:\n  - title: Hello\n' } });
    const { downloadUrl } = rendered.structuredContent;
    assert.ok(downloadUrl.startsWith(`${url}/decks/`), downloadUrl);

    await page.setContent(`<a href="${downloadUrl}">Download the deck</a>`);
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('link').click()]);
    assert.match(download.suggestedFilename(), /\.pptx$/);
    assert.match(readFileSync(await download.path(), 'latin1'), /^PK[^]*ppt\/slides\/slide1\.xml/);
    assert.deepEqual([faults, strays()], [[], []]);
  });
}
