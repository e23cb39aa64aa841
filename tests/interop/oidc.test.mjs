// The console behind two real OpenID providers.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { browser, press, see } from './browser.mjs';
import { PAYMENTS, folder, overHttp, scriptedModel, serve } from './harness.mjs';
import { AUDIENCE, CLIENT_ID, startProvider } from './oidc-provider.mjs';

const ALGORITHMS = { acme: 'ES256', globex: 'PS256' };

/** A server that trusts one provider for each tenant. `faults` collects script errors and breaches of the content security policy. */
async function deployment(t) {
  const [model, cwd] = [await scriptedModel(t), folder(t)];
  // The providers must know the server's port before it can know theirs, so it is held until then.
  const holder = createServer().listen(0, '127.0.0.1').unref();
  await once(holder, 'listening');
  const { port } = holder.address();
  const url = `http://127.0.0.1:${port}`;
  const providers = {};
  for (const [tenant, algorithm] of Object.entries(ALGORITHMS)) {
    providers[tenant] = await startProvider({ algorithm, redirectUri: `${url}/console` });
    t.after(providers[tenant].stop);
  }
  const common = { audience: AUDIENCE, groupsClaim: 'groups', operators: ['board'], readers: ['staff'], consoleClientId: CLIENT_ID };
  const file = join(cwd, 'issuers.json');
  writeFileSync(file, JSON.stringify(Object.entries(providers).map(([tenant, { issuer }]) => ({ issuer, tenant, ...common }))));
  await once(holder.close(), 'close');
  await serve(t, { ...model.settings, PORT: `${port}`, SQUAD_MCP_ISSUERS_FILE: file, SQUAD_MCP_REMOTE_PIPELINE_ENABLED: 'true' }, cwd);

  const faults = [];
  const signIn = async ({ issuer }, login) => {
    // A context of its own: cookies ignore ports, so the providers would share them.
    const page = await browser.newPage();
    t.after(() => page.close());
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
    await page.goto(`${url}/console`);
    await press(page, `Sign in at ${new URL(issuer).host}`);
    await page.getByLabel('Login').fill(login);
    await press(page, 'Continue');
    return page;
  };
  return { ...providers, url, model, faults, signIn };
}

test("an operator approves a run of her provider's tenant, and her namesake at another does not see it", async (t) => {
  const { acme, globex, url, model, faults, signIn } = await deployment(t);
  const client = await overHttp(t, url, await acme.token('dev'));
  await client.callTool({ name: 'squad_run', arguments: { request: PAYMENTS } });
  const page = await signIn(acme, 'olga');
  await see(page.getByRole('article'), PAYMENTS);

  // While the run is still held: afterwards nothing would be waiting for anyone.
  const elsewhere = await signIn(globex, 'olga');
  await see(elsewhere, 'Nothing is waiting');
  assert.equal(model.calls.length, 0);

  await press(page, 'Approve');
  await see(page, '9 of 9');
  const audit = page.getByRole('region', { name: 'Audit trail', exact: true });
  await see(audit, 'Approved by olga');
  await see(audit, 'Decided Go');
  assert.deepEqual(faults, []);
});

test('a developer with no role gets the scope that a page needs from her provider', async (t) => {
  const { acme, faults, signIn } = await deployment(t);
  const page = await signIn(acme, 'dev');
  await see(page, 'needs the scope Squad.Run');
  await press(page, 'Ask for it');
  await see(page, 'No runs yet');
  assert.deepEqual(faults, []);
});
