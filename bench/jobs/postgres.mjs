// How many `squad_plan` calls a second replicas on one PostgreSQL complete, near and far, for one tenant and for many.
import assert from 'node:assert/strict';
import { overHttp } from '../lib/clients.mjs';
import { elapsedMs, inParallel, median, percentile } from '../lib/measure.mjs';
import { identityProvider, scriptedModel } from '../lib/mocks.mjs';
import { database } from '../lib/postgres.mjs';
import { figure, ms, times } from '../lib/report.mjs';

const FAR_MS = 20;
/** Plans for each round trip to the database. */
const TARGET = 0.5;
const DURATION_MS = 8000;
/** `callers` are those of each tenant. Each sends its next call when the last is answered. */
const TRIALS = [
  { replicas: 1, tenants: 1, callers: 24, roundTripMs: 0 },
  { replicas: 3, tenants: 1, callers: 24, roundTripMs: 0 },
  { replicas: 1, tenants: 1, callers: 4, roundTripMs: FAR_MS },
  { replicas: 1, tenants: 1, callers: 24, roundTripMs: FAR_MS, target: TARGET },
  { replicas: 3, tenants: 1, callers: 24, roundTripMs: FAR_MS, target: TARGET },
  { replicas: 3, tenants: 1, callers: 1, roundTripMs: FAR_MS },
  { replicas: 3, tenants: 10, callers: 1, roundTripMs: FAR_MS },
  { replicas: 3, tenants: 50, callers: 1, roundTripMs: FAR_MS },
];

const several = (number, noun) => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** The time that each call took, and the calls a second, until the last that began within `durationMs` is answered. */
async function keepBusy(clients, durationMs) {
  const [waits, began] = [[], performance.now()];
  const plan = async (client) => assert.equal((await client.call('squad_plan', { request: 'Plan the move to the new billing system.' })).outcome, 'completed');
  await Promise.all(
    clients.map(async (client) => {
      while (performance.now() - began < durationMs) waits.push(await elapsedMs(() => plan(client)));
    }),
  );
  return { waits, perSecond: (waits.length * 1000) / (performance.now() - began) };
}

export async function postgres(bench) {
  const [identity, model, store] = [await identityProvider(bench), await scriptedModel(bench), await database(bench)];
  const rows = [];
  let completed = 0;
  for (const [trial, { replicas, tenants, callers, roundTripMs, target }] of TRIALS.entries()) {
    const settings = { ...identity.settings, ...model.settings, ...(await store.settings(roundTripMs)), SQUAD_MCP_TENANT_CONCURRENCY: String(callers) };
    const servers = await inParallel(replicas, replicas, () => bench.serve(settings));
    const connect = async (at) => overHttp(servers[at % replicas], await identity.token({ tid: `tenant-${trial}-${Math.floor(at / callers)}` }));
    const clients = await inParallel(tenants * callers, 1, connect);
    const warmUp = await keepBusy(clients, bench.scaled(DURATION_MS / 4));
    const { waits, perSecond } = await keepBusy(clients, bench.scaled(DURATION_MS));
    await Promise.all(servers.map(({ stop }) => stop()));
    completed += warmUp.waits.length + waits.length;
    rows.push({
      work: `\`squad_plan\` on PostgreSQL, ${roundTripMs ? `${roundTripMs} ms away` : 'on loopback'}: ${several(replicas, 'replica')}, ${several(tenants, 'tenant')} with ${several(callers, 'caller')}`,
      measured: `${figure(perSecond)} a second; median ${ms(median(waits))}, p99 ${ms(percentile(waits, 0.99))}`,
      baseline: target && `${figure(1000 / roundTripMs)} round trips a second`,
      target: target ? `at least ${times(target)}` : 'none fails',
      met: !target || (perSecond * roundTripMs) / 1000 >= target,
    });
  }
  assert.equal(model.calls, completed);
  assert.equal(Number(store.sql("SELECT count(*) FROM squad_records WHERE collection = 'runs'")), completed);
  return rows;
}
postgres.timeoutMs = 300_000;
