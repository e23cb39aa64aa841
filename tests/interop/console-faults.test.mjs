// The console where things are not plain: other scripts, races, outages, small sums and long queues.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DANA, DEVON, OLGA, OMAR, PHONE, assertAccessible, company, finish, follow, newTab, press, region, see, seeNo } from './browser.mjs';
import { PAYMENTS, ballot, serve } from './harness.mjs';
import { raising } from './scripted-review.mjs';

const ARABIC = 'هل ننقل من MySQL إلى Oracle؟';
const never = () => new Promise(() => {});
const conditional = ({ schema }) => (schema === 'ballot' ? ballot('Conditional', { conditions: ['Rehearse'] }) : undefined);
const dollars = (text) => Number(text.match(/\$([\d.]+)/)?.[1] ?? 0);

/** Read from the right, MySQL comes first. Laid out from the left, the two change places. */
async function assertReadsFromTheRight(page, leastCount) {
  const placings = await page.evaluate(() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    const found = [];
    for (let node; (node = walker.nextNode()); ) {
      if (!node.data.includes('MySQL إلى') || !node.parentElement.checkVisibility()) continue;
      const [from, to] = ['MySQL', 'Oracle'].map((word) => {
        const range = new Range();
        range.setStart(node, node.data.indexOf(word));
        range.setEnd(node, node.data.indexOf(word) + word.length);
        return range.getBoundingClientRect();
      });
      found.push(from.left > to.left || from.bottom <= to.top ? 'right' : node.parentElement.outerHTML);
    }
    return found;
  });
  assert.deepEqual(placings.filter((placing) => placing !== 'right'), []);
  assert.ok(placings.length >= leastCount, `only ${placings.length} texts were checked`);
}

test('every text that a person or a model wrote keeps its own direction', async (t) => {
  const finding = { severity: 'blocker', path: 'plan.md', quote: ARABIC, title: ARABIC, why: `\`db\` ${ARABIC}`, fix: ARABIC };
  const script = (call) => {
    if (call.schema === 'ballot') return ballot('Conditional', { conditions: [ARABIC], followUps: [ARABIC], rationale: ARABIC });
    return call.schema ? raising([finding], { [ARABIC]: { ruling: 'upheld', why: ARABIC } })(call) : `### ${ARABIC}\n\n${ARABIC}\n\n- In English\n- ${ARABIC}`;
  };
  const site = await company(t, script, { settings: { SQUAD_MCP_TOOLSETS: 'squad,team' } });
  const { page, faults, url, ask, client, signIn } = site;
  await ask(ARABIC, 'squad_run', { context: `In English first.\nDB2 و${ARABIC}\nThe Billing API team: هل ننقل من MySQL إلى Oracle Cloud DB؟`, council: true });
  await signIn('', OLGA);
  await page.getByText(/^Context, /).click();
  await assertReadsFromTheRight(page, 4);
  await page.getByRole('textbox').fill(ARABIC);
  assert.equal(await page.getByRole('textbox').evaluate((box) => getComputedStyle(box).direction), 'rtl');
  await press(page, 'Approve');
  await see(region(page, 'Audit trail'), 'Decided');
  await see(page, /^Completed$/);
  await assertReadsFromTheRight(page, 20);
  await assertAccessible(page);

  const review = await finish(site, await ask(ARABIC, 'squad_review', { subject: `# Plan\n\nDB2 ${ARABIC}\n`, subjectName: 'plan.md' }));
  const { team } = (await client.callTool({ name: 'team_create', arguments: { name: ARABIC, description: ARABIC, lead_agent_id: 'ann' } })).structuredContent;
  await client.callTool({ name: 'room_post_message', arguments: { sender: 'ann', subject: ARABIC, body: ARABIC } });
  for (const [hash, heading, count] of [[`runs/${review}`, 'Stop', 6], ['runs', 'History', 2], ['conditions', 'Conditions', 4], ['rooms', 'Rooms', 2], [`rooms/${team.id}`, 'Members', 4]]) {
    await page.goto(`${url}/console#/${hash}`);
    await page.getByRole('heading', { name: heading, exact: true }).waitFor();
    await see(page, ARABIC);
    await assertReadsFromTheRight(page, count);
  }

  await ask('Keep \u202ethe backups');
  await follow(page, 'Waiting');
  await see(page, 'Keep \ufffdthe backups');
  assert.deepEqual(faults, []);
});

test('cancelling says what it will cost, and the steps then add up to the total', async (t) => {
  const { page, faults, ask, signIn } = await company(t, ({ schema }) => (schema === 'ballot' ? never() : undefined));
  await signIn(`#/runs/${await ask(PAYMENTS)}`, OLGA);
  await press(page, 'Approve');
  const timeline = region(page, 'Timeline');
  await timeline.getByRole('img', { name: 'Working' }).nth(3).waitFor();
  const total = async () => dollars(await timeline.locator('.sum').innerText());
  const before = await total();
  await page.getByText('Cancel this run').click();
  await see(page, 'the worst case of 4 calls under way');
  const warned = dollars(await page.getByText(/^This adds/).innerText());
  await press(page, 'Cancel for good');

  await timeline.getByRole('img', { name: 'Cut off' }).nth(3).waitFor();
  const steps = (await timeline.locator('li li').allInnerTexts()).map(dollars);
  assert.ok(Math.abs(steps.reduce((sum, cost) => sum + cost) - (await total())) < 0.006, String(steps));
  assert.ok(Math.abs(before + warned - (await total())) < 0.006);
  await seeNo(page, 'Calls that gave no answer');
  await assertAccessible(page);
  assert.deepEqual(faults, []);
});

test('a run that intake turned back says that no council sat, and can be filtered', async (t) => {
  const site = await company(t, ({ prompt }) => (prompt.includes('Ready-With-Gaps') ? 'Verdict: Not-Ready\n\nSay which payments.' : undefined));
  const { page, faults, ask, signIn } = site;
  await finish(site, await ask(`${PAYMENTS} We are ready.`));
  await ask('Explain the ledger', 'squad_research');
  await signIn(`#/runs/${await finish(site, await ask(PAYMENTS, 'squad_run', { profile: 'full' }))}`, OLGA);
  await see(region(page, 'Verdict'), 'Not ready. No council sat');
  await seeNo(page, /^Completed$/);
  assert.equal(await page.locator('main .good').count(), 0);
  await assertAccessible(page);

  await follow(page, 'History');
  await page.getByLabel('Verdict').selectOption('No council sat');
  await page.waitForFunction(() => document.querySelectorAll('tbody tr').length === 2);
  await page.getByLabel('Outcome').selectOption('Not ready');
  await seeNo(page, 'Explain the ledger');
  await see(page.getByRole('table'), 'Not ready');
  assert.deepEqual(faults, []);
});

test("a worst case past the run's ceiling stands beside that ceiling and the expected cost", async (t) => {
  const { page, faults, ask, signIn } = await company(t, undefined, { settings: { SQUAD_MCP_PRICE_OUTPUT_PER_MTOK: '1500' } });
  await ask(PAYMENTS);
  await signIn('', OLGA);
  await see(page, "passes the run's ceiling of $25");
  const [expected, worstCase, ceiling] = (await page.locator('.price > div').allInnerTexts()).map((text) => text.split('\n'));
  assert.deepEqual([expected[0], worstCase[0], ceiling], ['Expected', 'Worst case', ['Run ceiling', '$25.00']]);
  assert.ok(dollars(expected[1]) < 25 && dollars(worstCase[1]) > 25);
  assert.deepEqual(faults, []);
});

test('a run that waits for a slot is queued, and one whose model fails is trying again, with why', async (t) => {
  const settings = { SQUAD_MCP_TENANT_CONCURRENCY: '1' };
  const { page, faults, ask, as, signIn } = await company(t, () => ({ status: 429, retryAfter: 50, message: 'Slow down' }), { settings });
  const [first, second] = [await ask(PAYMENTS), await ask('Plan the search page')];
  await signIn(`#/runs/${first}`, OLGA);
  await press(page, 'Approve');
  await see(page.locator('.notice'), /Trying again\..*429/);
  await see(page.locator('header .outcome'), 'Trying again');
  await assertAccessible(page);

  await as(OMAR, '/admin/approve', { runId: second });
  await follow(page, 'History');
  await see(page.getByRole('row', { name: PAYMENTS }), 'Trying again');
  await see(page.getByRole('row', { name: 'Plan the search page' }), 'Queued');
  await follow(page, 'Plan the search page');
  await see(page, 'once other runs leave it room');
  assert.deepEqual(faults, []);
});

for (const [first, second] of [['approve', 'Approve'], ['reject', 'Approve'], ['approve', 'Reject']]) {
  for (const place of ['in the list', "on the run's page"]) {
    test(`an operator who presses ${second} ${place} just after another's ${first} is told who was first`, async (t) => {
      const { page, faults, url, ask, as, signIn } = await company(t);
      const runId = await ask(PAYMENTS);
      await signIn(place === 'in the list' ? '' : `#/runs/${runId}`, OLGA);
      await page.getByRole('textbox').fill('Only with a rollback.');
      await page.route(`${url}/admin/${second.toLowerCase()}`, async (route) => {
        await as(OMAR, `/admin/${first}`, { runId });
        await route.continue();
      });
      await press(page, second);
      await see(page, `${first === 'approve' ? 'Approved' : 'Rejected'} by Omar. That came first`);
      await see(page.locator('.notice'), 'Only with a rollback.');
      await seeNo(page, /^Approved\.$/);
      await assertAccessible(page);
      await press(page, 'Dismiss');
      await seeNo(page, 'That came first');
      assert.deepEqual(faults, []);
    });
  }
}

test('so is one who waives or cancels just after another', async (t) => {
  const site = await company(t, (call) => (call.user.includes('Hang') ? never() : conditional(call)));
  const { page, faults, url, ask, as, signIn } = site;
  const runId = await finish(site, await ask(PAYMENTS));
  await signIn('#/conditions', OLGA);
  await page.getByRole('button', { name: /^Waive/ }).click();
  await page.getByLabel('Reason').fill('Only until March.');
  const [{ id }] = (await as(OMAR, '/admin/conditions')).conditions;
  await as(OMAR, '/admin/conditions', { runId, id, status: 'waived', comment: 'For good.' });
  await press(page, 'Waive it');
  await see(page, 'Waived already, by Omar');
  assert.equal(await page.getByLabel('Reason').inputValue(), 'Only until March.');

  const running = await ask('Hang on');
  await as(OMAR, '/admin/approve', { runId: running });
  await page.goto(`${url}/console#/runs/${running}`);
  await page.getByText('Cancel this run').click();
  await page.getByRole('textbox').fill('Too dear.');
  await page.route(`${url}/admin/cancel`, (route) => as(OMAR, '/admin/cancel', { runId: running }).then(() => route.continue()));
  await press(page, 'Cancel for good');
  await see(page, 'Cancelled by Omar. That came first');
  await see(page.locator('.notice'), 'Too dear.');
  assert.deepEqual(faults, []);
});

test('when only the answer to a command is lost, the page does not say that the command was', async (t) => {
  const { page, faults, url, ask, signIn } = await company(t);
  await signIn(`#/runs/${await ask(PAYMENTS)}`, OLGA);
  await page.route(/\/(admin\/approve|me\/reviews)$/, (route) =>
    route.request().postDataJSON().dryRun ? route.continue() : route.fetch().then(() => route.abort()),
  );
  await page.getByRole('textbox').fill('Fine by me.');
  await press(page, 'Approve');
  await see(region(page, 'Audit trail'), 'Fine by me.');
  await seeNo(page, 'not in the audit trail');

  await page.goto(`${url}/console#/review`);
  await page.getByLabel('A diff or a document').fill('A plan.');
  await page.getByLabel('Name').fill('plan.md');
  await press(page, 'Show seats and cost');
  await press(page, 'Ask for this review');
  await see(page, 'It may have gone through all the same');
  assert.deepEqual(faults, []);
});

test('after a switch of account, no tab is left to the person before', async (t) => {
  const { page, faults, url, signIn, switchTo } = await company(t);
  await signIn('', OLGA);
  await see(page, 'Nothing is waiting');
  const opened = async (name) => {
    const tab = await page.context().newPage();
    await tab.goto(`${url}/console`);
    await tab.getByRole('button', { name: `Signed in as ${name}` }).waitFor();
    return tab;
  };
  const second = await opened('Olga');
  await switchTo(DEVON);
  await second.getByRole('heading', { name: 'Sign in' }).waitFor();
  await opened('Devon');
  assert.deepEqual(faults, []);
});

test('an identity provider that hangs gives progress, and then a time-out', async (t) => {
  const { page, faults, identity, signIn } = await company(t);
  for (const path of ['.well-known/openid-configuration', 'token']) {
    await page.route(`${identity.server.issuer.url}/${path}`, never);
    await signIn('#/runs', OLGA);
    await see(page, 'Waiting for the identity provider');
    await see(page, 'did not answer within 10 seconds');
    await assertAccessible(page);
    await page.unrouteAll({ behavior: 'ignoreErrors' });
  }
  await press(page, 'Sign in');
  await see(page, 'No runs yet');
  assert.deepEqual(faults, []);
});

test('a draft belongs to the person who typed it, and the header says who that is', async (t) => {
  const { page, faults, url, account, ask, signIn, switchTo } = await company(t);
  await ask(PAYMENTS);
  await signIn('', OLGA);
  await page.getByRole('textbox').fill('I doubt this one.');
  await page.route(`${url}/admin/**`, (route) => route.continue({ headers: { authorization: 'Bearer expired' } }), { times: 1 });
  await page.getByRole('heading', { name: 'Sign in again' }).waitFor();

  account.claims = OMAR;
  await press(page, 'Sign in');
  await press(page, 'Signed in as Omar');
  await see(page, 'An operator in the tenant acme');
  await assertAccessible(page);
  await page.keyboard.press('Escape');
  assert.equal(await page.getByRole('textbox').inputValue(), '');
  await switchTo(OLGA);
  assert.equal(await page.getByRole('textbox').inputValue(), 'I doubt this one.');
  assert.deepEqual(faults, []);
});

test('runs that are decided elsewhere clear, and so do errors once the network is back', async (t) => {
  const { page, faults, ask, as, signIn } = await company(t);
  const runId = await ask(PAYMENTS);
  await ask('Plan the search page');
  await signIn('', OLGA);
  const [decided, other] = [PAYMENTS, 'Plan the search page'].map((name) => page.getByRole('article', { name }));
  await other.getByRole('textbox').waitFor();
  await as(OMAR, '/admin/reject', { runId });
  await see(decided, 'Rejected by Omar');
  assert.equal(await decided.getByRole('button', { name: 'Approve' }).count(), 0);
  await decided.waitFor({ state: 'detached' });

  await page.context().setOffline(true);
  await press(other, 'Approve');
  await see(other, 'The server did not answer');
  await see(page, 'This page may be out of date');
  await page.context().setOffline(false);
  await seeNo(page, 'The server did not answer');
  assert.deepEqual(faults, []);
});

test('with no model, or no pipeline, Waiting promises nothing and names the remedy', async (t) => {
  const model = { SQUAD_MCP_MODEL_ENDPOINT: 'http://127.0.0.1:9/v1', SQUAD_MCP_MODEL_DEPLOYMENT: 'absent' };
  for (const [settings, cause, remedy] of [
    [{}, 'no model is set', 'SQUAD_MCP_MODEL_ENDPOINT'],
    [{ ...model, SQUAD_MCP_REMOTE_PIPELINE_ENABLED: 'false' }, 'the pipeline is off', 'SQUAD_MCP_REMOTE_PIPELINE_ENABLED'],
  ]) {
    const { url, printed } = await serve(t, settings);
    const { page, faults, roots } = await newTab(t);
    roots.push(url);
    await page.goto(await printed(/Console: (\S+)\s/));
    for (const hash of ['', 'review']) {
      await page.goto(`${url}/console#/${hash}`);
      await see(page, cause);
      await see(page, remedy);
      await assertAccessible(page);
    }
    assert.equal(await page.getByRole('link', { name: 'New review' }).count(), 0);
    assert.deepEqual(faults, []);
  }
});

test('Back returns to the same place, and a link in a new tab opens signed in', async (t) => {
  const { page, faults, url, ask, signIn } = await company(t);
  const runs = [];
  for (let number = 10; number < 35; number++) runs.push(await ask(`Plan page ${number}`));
  await signIn('', OLGA);
  for (const [section, name] of [['Waiting', 'Plan page 20'], ['History', 'Plan page 12']]) {
    await follow(page, section);
    const link = page.getByRole('link', { name });
    await link.scrollIntoViewIfNeeded();
    if (section === 'Waiting') await page.getByRole('article', { name }).getByRole('textbox').waitFor();
    const { y } = await link.boundingBox();
    await link.click();
    await page.getByRole('heading', { level: 1, name }).waitFor();
    await page.goBack();
    await page.waitForFunction(([link, y]) => Math.abs(link.getBoundingClientRect().y - y) < 2, [await link.elementHandle(), y]);
  }

  const tab = await page.context().newPage();
  await tab.goto(`${url}/console#/runs/${runs[0]}`);
  await tab.getByRole('heading', { level: 1, name: 'Plan page 10' }).waitFor();
  await press(tab, 'Signed in as Olga');
  await press(tab, 'Sign out');
  await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  assert.deepEqual(faults, []);
});

test('small sums keep their digits, a past month is over, and backticks are code', async (t) => {
  const settings = { SQUAD_MCP_PRICE_INPUT_PER_MTOK: '0.05', SQUAD_MCP_PRICE_OUTPUT_PER_MTOK: '0.2' };
  const site = await company(t, ({ schema }) => (schema === 'ballot' ? ballot('Approve', { rationale: 'It keeps `orders` whole.' }) : undefined), { settings });
  const { page, faults, ask, signIn } = site;
  await signIn(`#/runs/${await finish(site, await ask(PAYMENTS))}`, OLGA);
  await see(region(page, 'Timeline'), '$0.00024');
  await see(region(page, 'Timeline'), '$0.00216');
  await page.getByText('Why this plan').click();
  await see(region(page, 'Council').locator('code'), 'orders');
  assert.doesNotMatch(await page.getByRole('main').innerText(), /`|<\$/);

  await follow(page, 'Spend');
  await see(region(page, 'By person'), '$0.00216');
  assert.ok(await page.getByRole('button', { name: 'Next month' }).isDisabled());
  await press(page, 'Previous month');
  await see(page, 'which is over');
  await seeNo(page, 'before calls are refused');
  await assertAccessible(page);
  assert.deepEqual(faults, []);
});

test('a rejection by keyboard on a phone moves nothing, and the focus stays with it', async (t) => {
  const { page, faults, ask, signIn } = await company(t);
  await ask(PAYMENTS);
  await ask('Plan the search page');
  await page.setViewportSize(PHONE);
  await signIn('', OLGA);
  const [card, next] = [0, 1].map((index) => page.getByRole('article').nth(index));
  await card.getByRole('button', { name: 'Reject' }).focus();
  await next.getByRole('textbox').waitFor();
  const places = async () => [await card.boundingBox(), await next.boundingBox()];
  const before = await places();
  await page.keyboard.press('Enter');
  await see(card, 'Rejected by Olga');
  assert.deepEqual(await places(), before);
  await page.keyboard.press('Tab');
  assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Open it');
  assert.deepEqual(faults, []);
});

test('of a hundred held runs, only those near the screen are read in full', async (t) => {
  const { page, faults, ask, signIn } = await company(t, undefined, { settings: { SQUAD_MCP_HELD_RUNS_PER_PERSON: '100' } });
  for (let number = 100; number < 200; number++) await ask(`Plan page ${number}`, 'squad_run', { context: 'Some context. '.repeat(3600) });
  const read = new Set();
  page.on('request', (request) => /\/admin\/runs\/[\da-f]/.test(request.url()) && read.add(request.url()));
  await signIn('', OLGA);
  const [first, last] = [100, 199].map((number) => page.getByRole('article', { name: `Plan page ${number}` }));
  await first.getByRole('button', { name: 'Approve' }).waitFor();
  assert.equal(await page.getByRole('article').count(), 100);
  assert.equal(await last.getByRole('button').count(), 0);
  await last.scrollIntoViewIfNeeded();
  await last.getByRole('button', { name: 'Approve' }).waitFor();
  assert.ok(read.size < 15, `${read.size} were read`);
  assert.deepEqual(faults, []);
});

test('where a second approver is needed, an operator can neither approve their own run nor waive its conditions', async (t) => {
  const site = await company(t, conditional, { settings: { SQUAD_MCP_REQUIRE_SECOND_APPROVER: 'true' } });
  const { page, faults, ask, signIn } = site;
  const runId = await ask(PAYMENTS);
  await signIn('', { ...DANA, groups: ['board'] });
  await see(page, 'Another operator must approve it');
  assert.deepEqual(await page.getByRole('article').getByRole('button').allInnerTexts(), ['Reject']);
  await finish(site, runId);
  await follow(page, 'Conditions');
  await see(page, 'Rehearse');
  assert.equal(await page.getByRole('main').getByRole('button').count(), 0);
  assert.deepEqual(faults, []);
});
