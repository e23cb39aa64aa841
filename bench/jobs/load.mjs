// Many council runs at once, each with a client that waits for its result.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { sdkStart } from '../baseline/start.mjs';
import { overHttp } from '../lib/clients.mjs';
import { inParallel, peakMib, percentile } from '../lib/measure.mjs';
import { MODEL_DELAY_MS, PAYMENTS, identityProvider, scriptedModel } from '../lib/mocks.mjs';
import { count, figure, mib, ms, ratioRow } from '../lib/report.mjs';

const RUNS_A_TENANT = 10;
const APPROVERS = 10;

export async function load(bench) {
  const tenants = bench.scaled(50);
  const total = tenants * RUNS_A_TENANT;
  // A run opens with one call, and the model answers none until it has them all. So every run is in flight at once.
  const allInFlight = Promise.withResolvers();
  const model = await scriptedModel(bench, () => {
    if (model.calls === total) allInFlight.resolve();
    return Promise.all([sleep(MODEL_DELAY_MS), allInFlight.promise]);
  });
  const identity = await identityProvider(bench);
  const server = await bench.serve({ ...identity.settings, ...model.settings, SQUAD_MCP_TENANT_CONCURRENCY: String(RUNS_A_TENANT) });
  const clients = await inParallel(tenants, 1, async (at) => overHttp(server, await identity.token({ tid: `tenant-${at}` })));
  const held = await inParallel(total, APPROVERS, async (at) => {
    const client = clients[at % tenants];
    const { runId, steps } = await client.call('squad_run', { request: PAYMENTS });
    assert.deepEqual(steps.slice(0, 2).map(({ duty }) => duty), ['research', 'plan'], 'a run opens with one call');
    return { client, runId };
  });

  const probe = new Worker(new URL('../lib/probe.mjs', import.meta.url), { workerData: server.url });
  bench.after(() => probe.terminate());
  await once(probe, 'message');
  const drive = async () => {
    const began = performance.now();
    await inParallel(total, APPROVERS, (at) => held[at].client.admin('approve', { runId: held[at].runId }));
    const ends = await Promise.all(held.map(({ client, runId }) => client.settled(runId)));
    probe.postMessage('stop');
    return { finished: ends.filter(({ outcome }) => outcome === 'completed').length, seconds: (performance.now() - began) / 1000 };
  };
  const [{ finished, seconds }, [waits]] = await Promise.all([drive(), once(probe, 'message')]);

  const [peak, p99] = [peakMib(server.pid), percentile(waits, 0.99)];
  await server.stop();
  const sdk = await sdkStart(bench);
  return [
    {
      work: `${total} council runs in flight over ${tenants} tenants, ${ms(MODEL_DELAY_MS)} model`,
      measured: `${finished} finished in ${figure(seconds)} s, with ${count(model.calls)} calls`,
      target: 'all finish',
      met: finished === total,
    },
    ratioRow('their peak memory', mib, [peak, sdk.mib], "SDK's start", 2.7),
    ratioRow(`the p99 of ${count(waits.length)} calls to \`/healthz\` meanwhile`, ms, [p99, sdk.ms], "SDK's start", 0.064),
  ];
}
