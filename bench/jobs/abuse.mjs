// What one tenant's worst calls cost everyone else, and how the server fares when it is short of file descriptors.
import assert from 'node:assert/strict';
import { connect } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { sdkStart } from '../baseline/start.mjs';
import { overHttp, send } from '../lib/clients.mjs';
import { inParallel, peakMib } from '../lib/measure.mjs';
import { MODEL_DELAY_MS, PAYMENTS, identityProvider, scriptedModel } from '../lib/mocks.mjs';
import { count, mib, ms, ratioRow, times } from '../lib/report.mjs';
import { deckOf } from './render.mjs';

/** The targets, in the time and the memory of the SDK's start. */
const SLOWEST = 1.6;
const PEAK = 5.4;
/** How long a scenario waits for calls, or for runs, that do not end. */
const CALL_PATIENCE_MS = 20_000;
const RUN_PATIENCE_MS = 60_000;
const COUNCILS_MS = 15_000;
const PROBE_PAUSE_MS = 20;
/** With the rest of its call, this just fits in an HTTP body. */
const LARGE_BYTES = 990_000;

const ABUSER = join(import.meta.dirname, '../lib/abuser.mjs');
const SCOPES = 'Squad.Plan Squad.Run Squad.Render Squad.Team';
const NEVER = new Promise(() => {});

const prose = (bytes) => ''.padEnd(bytes, 'The ledger is copied each night, and checked against the bank. ');
const within = (patienceMs, work) => Promise.race([work, sleep(patienceMs)]);

function distinctWords(total) {
  const letter = (digit) => String.fromCharCode(97 + Number.parseInt(digit, 26));
  return Array.from({ length: total }, (_, at) => (26 ** 6 + at * 7919).toString(26).replace(/./g, letter)).join(' ');
}

function largestDeck() {
  let slides = 2000;
  while (Buffer.byteLength(JSON.stringify(deckOf(slides))) > LARGE_BYTES) slides -= 50;
  return { slides, contentYaml: deckOf(slides) };
}

const smallPlan = async (client) => assert.equal((await client.call('squad_plan', { request: 'Plan the rename of the link' })).outcome, 'completed');
const oneSlide = async (client) => assert.equal((await client.call('squad_render_pptx', { contentYaml: 'slides:\n  - title: Hello\n' })).slideCount, 1);

/** `width` calls of `tool` at once. `args` may prepare them through the abusing tenant's client. */
function scenarios(bench) {
  const deck = largestDeck();
  return [
    {
      what: 'with a request of 330,000 × U+FDFA',
      tool: 'squad_run',
      width: 8,
      args: () => ({ request: '\ufdfa'.repeat(bench.scaled(330_000)) }),
    },
    {
      what: 'with a request of 120,000 distinct words',
      tool: 'squad_run',
      width: 8,
      args: () => ({ request: distinctWords(bench.scaled(120_000)) }),
    },
    waitersOnOneRun(bench),
    {
      what: 'with 1 MB of context',
      tool: 'squad_plan',
      width: bench.scaled(500),
      args: () => ({ request: 'Plan the audit', context: prose(LARGE_BYTES) }),
    },
    {
      what: `of ${count(deck.slides)} slides`,
      tool: 'squad_render_pptx',
      width: bench.scaled(24),
      args: () => ({ contentYaml: deck.contentYaml }),
      settings: { SQUAD_MCP_ENABLE_RENDER_PPTX: 'true' },
      bystander: oneSlide,
    },
    {
      what: 'of 500 ids, over and over',
      tool: 'inbox_ack',
      width: 16,
      repeatMs: bench.scaled(5000),
      settings: { SQUAD_MCP_TOOLSETS: 'squad,team' },
      async args(client) {
        await client.call('team_create', { name: 'bench', lead_agent_id: 'lead', member_agent_ids: ['worker'] });
        const post = async () => (await client.call('room_post_message', { sender: 'lead', body: `@worker ${prose(2000)}` })).message.id;
        return { agent_id: 'worker', message_ids: await inParallel(500, 1, post) };
      },
    },
  ];
}

function waitersOnOneRun(bench) {
  const request = 'Rename the zebra ledger';
  const hanging = Promise.withResolvers();
  let longAnswers = 3;
  return {
    what: 'that wait on one run with 1 MB of context',
    tool: 'squad_status',
    width: bench.scaled(1000),
    // Sooner than the abuser gives up, so that the burst of replies is measured too.
    settings: { SQUAD_MCP_REPLY_DEADLINE_MS: String(bench.scaled(CALL_PATIENCE_MS / 2)) },
    say({ messages }) {
      if (!messages[1].content.includes(request)) return undefined;
      if (longAnswers-- > 0) return prose(100_000);
      hanging.resolve(true);
      return NEVER;
    },
    async args(client) {
      const { runId } = await client.call('squad_run', { request, context: prose(LARGE_BYTES) });
      await client.admin('approve', { runId });
      assert.ok(await within(CALL_PATIENCE_MS, hanging.promise), 'the run reaches the call that hangs');
      return { runId };
    },
  };
}

/** Does `work` over and over. The function that it gives ends that, and says how it went. */
function probe(sdk, work) {
  const waits = [];
  const errors = [];
  let isStopped = false;
  let began;
  const loop = async () => {
    while (!isStopped) {
      began = performance.now();
      await work().catch((error) => errors.push(error));
      waits.push(performance.now() - began);
      began = undefined;
      await sleep(PROBE_PAUSE_MS);
    }
  };
  const looping = loop();
  return async () => {
    isStopped = true;
    await within(2 * SLOWEST * sdk.ms, looping);
    const isStuck = began !== undefined;
    if (isStuck) waits.push(performance.now() - began);
    const slowest = Math.max(...waits);
    if (errors.length > 0) console.error(`a probe failed: ${errors[0].message}`);
    return {
      text: `${isStuck ? 'over ' : ''}${ms(slowest)} (${times(slowest / sdk.ms)}), of ${count(waits.length)}${errors.length > 0 ? ` (${count(errors.length)} failed)` : ''}`,
      met: slowest <= SLOWEST * sdk.ms && errors.length === 0,
    };
  };
}

/** On a new connection each time, as an orchestrator asks. */
const probeHealth = (sdk, { url }) => probe(sdk, () => send(`${url}/healthz`, { reconnect: true }));

async function abused(bench, identity, sdk, { what, tool, width, repeatMs, args, settings, say, bystander = smallPlan }) {
  const model = await scriptedModel(bench, undefined, say);
  const server = await bench.serve({ ...identity.settings, ...model.settings, ...settings });
  const token = await identity.token({ tid: 'abuser', scp: SCOPES });
  const order = { url: server.url, token, tool, width, repeatMs, patienceMs: CALL_PATIENCE_MS, args: await args(await overHttp(server, token)) };
  const other = await overHttp(server, await identity.token({ tid: 'bystander', scp: SCOPES }));
  await bystander(other);

  const abuser = bench.spawn([process.execPath, ABUSER]);
  await new Promise((sent) => abuser.child.stdin.end(JSON.stringify(order), sent));
  const probes = [probeHealth(sdk, server), probe(sdk, () => bystander(other))];
  const endings = await json(abuser.child.stdout).catch(() => assert.fail(`the abuser ended: ${abuser.log()}`));
  const [health, calls] = await Promise.all(probes.map((stop) => stop()));
  const isAlive = server.child.exitCode === null && server.child.signalCode === null;
  const peak = isAlive ? peakMib(server.pid) : Infinity;
  await server.stop();

  const ended = Object.entries(endings).filter(([, total]) => total > 0);
  return [
    {
      work: `Beside ${count(width)} \`${tool}\` calls ${what}`,
      measured: `slowest \`/healthz\` ${health.text}; slowest call of another tenant ${calls.text}; the abuser's: ${ended.map(([how, total]) => `${count(total)} ${how}`).join(', ')}`,
      baseline: `SDK's start: ${ms(sdk.ms)}`,
      target: `each at most ${times(SLOWEST)}`,
      met: health.met && calls.met,
    },
    ratioRow(isAlive ? 'the peak memory meanwhile' : 'the server ended', mib, [peak, sdk.mib], "SDK's start", PEAK),
  ];
}

/** Asks again after an error: a server that is short of descriptors may close a connection. */
async function completes(client, runId, patienceMs) {
  const deadline = performance.now() + patienceMs;
  const follow = async () => {
    while (performance.now() < deadline) {
      const { outcome } = await client.settled(runId).catch((error) => ({ outcome: error.message.startsWith('squad_status failed') ? 'failed' : 'running' }));
      if (outcome !== 'running') return outcome;
      await sleep(250);
    }
  };
  return (await within(patienceMs, follow())) === 'completed';
}

async function underSoftLimit(bench, identity) {
  const runsATenant = 10;
  const tenants = bench.scaled(50);
  const total = tenants * runsATenant;
  // No call is answered until every run is approved, so that all of them are in flight at once.
  const approved = Promise.withResolvers();
  // The first ballots take as long as a real model's, so that every seat wants a connection at once.
  let councilsEnd;
  const holdBallots = (body) => (body.response_format?.json_schema.name === 'ballot' ? (councilsEnd ??= sleep(bench.scaled(COUNCILS_MS))) : undefined);
  const model = await scriptedModel(bench, () => approved.promise.then(() => sleep(MODEL_DELAY_MS)), holdBallots);
  const settings = { ...identity.settings, ...model.settings, SQUAD_MCP_TENANT_CONCURRENCY: String(runsATenant) };
  const server = await bench.serve(settings, undefined, ['prlimit', '--nofile=1024:']);
  const clients = await inParallel(tenants, 1, async (at) => overHttp(server, await identity.token({ tid: `tenant-${at}` })));
  const runs = await inParallel(total, runsATenant, async (at) => {
    const client = clients[at % tenants];
    const { runId } = await client.call('squad_run', { request: PAYMENTS });
    await client.admin('approve', { runId });
    return { client, runId };
  });
  approved.resolve();
  const completed = (await Promise.all(runs.map(({ client, runId }) => completes(client, runId, RUN_PATIENCE_MS)))).filter(Boolean).length;
  await server.stop();
  return { work: `${total} council runs in flight, under a soft limit of 1,024 open files`, measured: `${completed} completed`, target: 'all complete', met: completed === total };
}

async function besideSilentSockets(bench, identity, sdk) {
  const crowded = Promise.withResolvers();
  const model = await scriptedModel(bench, () => crowded.promise.then(() => sleep(MODEL_DELAY_MS)));
  const server = await bench.serve({ ...identity.settings, ...model.settings }, undefined, ['prlimit', '--nofile=256:256']);
  const client = await overHttp(server, await identity.token());
  const { runId } = await client.call('squad_run', { request: PAYMENTS });
  await client.admin('approve', { runId });

  const { hostname, port } = new URL(server.url);
  const sockets = Array.from({ length: 300 }, () => connect(port, hostname).on('error', () => {}).resume());
  bench.after(() => sockets.forEach((socket) => socket.destroy()));
  // Time for the server to accept all that it will, before the council needs connections of its own.
  await sleep(250);
  crowded.resolve();
  const stop = probeHealth(sdk, server);
  const isCompleted = await completes(client, runId, CALL_PATIENCE_MS);
  const health = await stop();
  await server.stop();
  return [
    { work: 'An approved run beside 300 silent sockets, under a hard limit of 256 open files', measured: isCompleted ? 'completed' : 'not completed', target: 'it completes', met: isCompleted },
    { work: '`/healthz` meanwhile', measured: `slowest ${health.text}`, baseline: `SDK's start: ${ms(sdk.ms)}`, target: `at most ${times(SLOWEST)}`, met: health.met },
  ];
}

export async function abuse(bench) {
  const identity = await identityProvider(bench);
  const sdk = await sdkStart(bench);
  const rows = [];
  for (const scenario of scenarios(bench)) rows.push(...(await abused(bench, identity, sdk, scenario)));
  rows.push(await underSoftLimit(bench, identity));
  rows.push(...(await besideSilentSockets(bench, identity, sdk)));
  return rows;
}

/** A server that misses every target is waited for in each scenario. */
abuse.timeoutMs = 420_000;
