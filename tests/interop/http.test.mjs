import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { CLIENT_INFO, PAYMENTS, admin, bearer, identityProvider, overHttp, scriptedModel, serve } from './harness.mjs';

async function modern(t, url, token) {
  const client = new Client(CLIENT_INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), bearer(token)));
  t.after(() => client.close());
  return { callTool: (params, _, options) => client.callTool(params, options) };
}

for (const [revision, connect] of Object.entries({ 'with initialize': overHttp, '2026-07-28': modern })) {
  test(`run, approve and status give a finished artifact, ${revision}`, async (t) => {
    const [identity, model] = await Promise.all([identityProvider(t), scriptedModel(t, () => sleep(50))]);
    const { url } = await serve(t, { ...identity.settings, ...model.settings });
    const token = await identity.token();
    const client = await connect(t, url, token);

    const { runId, outcome } = (await client.callTool({ name: 'squad_run', arguments: { request: PAYMENTS } })).structuredContent;
    assert.equal(outcome, 'held');
    assert.equal((await admin(url, token, 'approve', runId)).status, 403);
    assert.equal(model.calls.length, 0);
    assert.equal((await admin(url, await identity.token({ oid: 'operator', roles: ['Squad.Operate'] }), 'approve', runId)).status, 200);

    const progress = [];
    const done = await client.callTool({ name: 'squad_status', arguments: { runId } }, undefined, { onprogress: (notice) => progress.push(notice) });
    assert.equal(done.structuredContent.verdict, 'Go');
    assert.match(done.content[0].text, /## Squad Researcher[^]*## Squad Lead[^]*## Council Verdict[^]*## Squad Reviewer[^]*## Squad Product Owner/);
    assert.equal(model.calls.length, 9);
    assert.equal(progress[0].total, 9);
  });
}

test('tokens follow a key rollover, and a wrong audience is refused', async (t) => {
  const identity = await identityProvider(t);
  const { url } = await serve(t, identity.settings);
  await overHttp(t, url, await identity.token());
  const { kid } = await identity.server.issuer.keys.generate('RS256');
  const rolled = await identity.server.issuer.buildToken({ kid, scopesOrTransform: (_, payload) => Object.assign(payload, identity.claims()) });
  assert.ok((await (await overHttp(t, url, rolled)).listTools()).tools.length >= 5);
  await assert.rejects(overHttp(t, url, await identity.token({ aud: 'api://other' })), /wrong_audience/);
});
