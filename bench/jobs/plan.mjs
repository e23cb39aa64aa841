// One role's whole run: admitted, charged, answered and synced to disk.
import assert from 'node:assert/strict';
import { baselineCommand } from '../baseline/command.mjs';
import { overHttp } from '../lib/clients.mjs';
import { costs } from '../lib/measure.mjs';
import { identityProvider, scriptedModel } from '../lib/mocks.mjs';
import { ms, ratioRow } from '../lib/report.mjs';
import { readRecords } from '../lib/store.mjs';

export async function plan(bench) {
  const [identity, model] = [await identityProvider(bench), await scriptedModel(bench)];
  const settings = { ...identity.settings, ...model.settings };
  const request = 'Plan the move to the new billing system.';
  const subject = async (server) => {
    const client = await overHttp(server, await identity.token());
    return { pid: server.pid, work: async () => assert.equal((await client.call('squad_plan', { request })).outcome, 'completed') };
  };
  const server = await bench.serve(settings);
  const baseline = await bench.server(baselineCommand(bench, 'http', []), { env: settings });
  const [ours, sdk] = await costs([await subject(server), await subject(baseline)], { calls: bench.scaled(200), warmUp: bench.scaled(1000) });
  await server.stop();
  assert.equal(readRecords(server.cwd).filter(({ collection }) => collection === 'runs').length, model.calls / 2);
  return [ratioRow('CPU for `squad_plan` with an instant model, stored durably', ms, [ours.cpu, sdk.cpu], 'SDK', 0.53)];
}
