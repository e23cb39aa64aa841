// The least that a signed-in request costs. The client keeps its token and its connection.
import assert from 'node:assert/strict';
import { baselineCommand } from '../baseline/command.mjs';
import { overHttp } from '../lib/clients.mjs';
import { costs } from '../lib/measure.mjs';
import { identityProvider, scriptedModel } from '../lib/mocks.mjs';
import { ms, ratioRow } from '../lib/report.mjs';

export async function list(bench) {
  const [identity, model] = [await identityProvider(bench), await scriptedModel(bench)];
  const token = await identity.token();
  const subject = async (server) => {
    await assert.rejects(overHttp(server, await identity.token({ aud: 'api://other' })), /answered 401/);
    const client = await overHttp(server, token);
    return { pid: server.pid, work: () => client.listTools() };
  };
  const product = await subject(await bench.serve({ ...identity.settings, ...model.settings }));
  const tools = await product.work();
  const baseline = await subject(await bench.server(baselineCommand(bench, 'http', tools), { env: identity.settings }));
  assert.deepEqual(await baseline.work(), tools);

  // The long warm-up is for the baseline's compiler.
  const [{ cpu: ours }, { cpu: sdk }] = await costs([product, baseline], { calls: bench.scaled(1000), warmUp: bench.scaled(4000) });
  return [ratioRow('CPU for an authenticated `tools/list`', ms, [ours, sdk], 'SDK', 0.25)];
}
