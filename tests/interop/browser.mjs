// The console in a real browser: `chromium` on PATH, or the one that SQUAD_TEST_CHROMIUM names.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before } from 'node:test';
import axe from 'axe-core';
import { chromium } from 'playwright-core';
import { AUDIENCE, bearer, folder, identityProvider, overHttp, program, scriptedModel, serve } from './harness.mjs';
import { serveBehind } from './nginx.mjs';

export const OPERATOR = { oid: 'operator', roles: ['Squad.Operate'] };
export const MARKUP = '<img src="/planted" onerror="window.planted=1"><script>window.planted=1</script>';
export const DESKTOP = { width: 1280, height: 800 };
export const PHONE = { width: 360, height: 740 };

/** The claims of people at a `company`. */
export const DANA = { sub: 'dana', name: 'Dana', groups: ['developers'] };
export const DEVON = { sub: 'devon', name: 'Devon', groups: ['contractors'] };
export const OLGA = { sub: 'olga', name: 'Olga', groups: ['board'] };
export const OMAR = { sub: 'omar', name: 'Omar', groups: ['board'] };
export const RITA = { sub: 'rita', name: 'Rita', groups: ['staff'], scp: '' };

export let browser;
before(async () => {
  browser = await chromium.launch({
    executablePath: process.env.SQUAD_TEST_CHROMIUM ?? program('chromium'),
    args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
  });
});
after(() => browser?.close());

/** A tab of a fresh profile. `faults` collects script errors, breaches of the content security policy and requests beyond `roots`. */
export async function newTab(t) {
  const context = await browser.newContext({ viewport: DESKTOP, locale: 'en-US', timezoneId: 'UTC' });
  t.after(() => context.close());
  const [faults, roots] = [[], []];
  context.on('weberror', (error) => faults.push(error.error().message));
  context.on('console', (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  context.on('request', (request) => {
    const { origin, pathname } = new URL(request.url());
    const isWithin = (root) => `${origin}${pathname}`.startsWith(`${root}/`);
    if (!roots.some(isWithin) || pathname === '/planted') faults.push(request.url());
  });
  return { page: await context.newPage(), faults, roots };
}

/** A server behind an identity provider, which signs in whoever `account.claims` describes. */
export async function deployment(t, script, { proxy, settings, prepare = () => ({}), requester } = {}) {
  // First, so that it closes first: the provider cannot stop while the browser holds a connection to it.
  const tab = await newTab(t);
  const [identity, model] = await Promise.all([identityProvider(t), scriptedModel(t, script)]);
  const cwd = folder(t);
  const all = { ...identity.settings, ...model.settings, SQUAD_MCP_CONSOLE_CLIENT_ID: 'console', ...prepare(cwd, identity), ...settings };
  const { url, strays } = await (proxy ? serveBehind(t, proxy, all, cwd) : serve(t, all, cwd));
  const client = await overHttp(t, url, await identity.token(requester));
  const account = { claims: OPERATOR };
  identity.server.service.on('beforeTokenSigning', (token) => Object.assign(token.payload, identity.claims(account.claims)));
  tab.roots.push(url, identity.server.issuer.url);
  const ask = async (request, name = 'squad_run', more = {}) =>
    (await client.callTool({ name, arguments: { request, ...more } })).structuredContent.runId;
  const signIn = async (hash = '', claims = account.claims) => {
    account.claims = claims;
    await tab.page.goto(`${url}/console${hash}`);
    await press(tab.page, 'Sign in');
  };
  const switchTo = async (claims) => {
    account.claims = claims;
    await tab.page.getByRole('button', { name: /^Signed in as/ }).click();
    await press(tab.page, 'Switch account');
    await press(tab.page, 'Sign in with another account');
    await tab.page.getByRole('button', { name: `Signed in as ${claims.name}` }).waitFor();
  };
  /** The API, as someone who is not at this browser. */
  const as = async (claims, path, body) => {
    const init = { ...bearer(await identity.token(claims)).requestInit, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
    const response = await fetch(url + path, init);
    const answer = await response.json();
    assert.ok(response.ok, answer.message);
    return answer;
  };
  return { ...tab, url, strays, cwd, identity, model, client, account, ask, signIn, switchTo, as };
}

/** The same, with people in groups. Dana is the one who `ask`s. */
export function company(t, script, { settings, prepare = () => ({}) } = {}) {
  const withIssuer = (cwd, { server }) => {
    const issuer = server.issuer.url;
    const entry = { issuer, jwksUri: `${issuer}/jwks`, audience: AUDIENCE, tenant: 'acme', operators: ['board'], readers: ['staff'] };
    writeFileSync(join(cwd, 'issuers.json'), JSON.stringify([entry]));
    const withoutEntra = { SQUAD_MCP_AUDIENCE: undefined, SQUAD_MCP_JWKS_URI: undefined, SQUAD_MCP_ALLOWED_ISSUERS: undefined };
    return { ...withoutEntra, SQUAD_MCP_ISSUERS_FILE: join(cwd, 'issuers.json'), ...prepare(cwd) };
  };
  return deployment(t, script, { settings, prepare: withIssuer, requester: DANA });
}

/** Has Omar approve a run, and waits until it is over. */
export async function finish({ as }, runId) {
  await as(OMAR, '/admin/approve', { runId });
  while ((await as(OMAR, `/admin/runs/${runId}`)).outcome === 'running') await new Promise((done) => setTimeout(done, 50));
  return runId;
}

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
export const follow = (scope, name) => scope.getByRole('link', { name }).click();
export const see = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const seeNo = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor({ state: 'detached' });
export const region = (page, name) => page.getByRole('region', { name, exact: true });

/** No breach of axe's rules and no sideways scrolling, in light on a desktop and in dark on a phone. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, viewport] of [
    ['dark', PHONE],
    ['light', DESKTOP],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
    assert.deepEqual(
      violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.target)}`),
      [],
    );
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), 'the page fits its width');
  }
}
