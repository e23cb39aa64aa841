// Recall and search beside one person's many decisions in one project. Each is a real review, in a sealed store.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sdkStart } from '../baseline/start.mjs';
import { overStdio } from '../lib/clients.mjs';
import { costs } from '../lib/measure.mjs';
import { ms, ratioRow } from '../lib/report.mjs';

const VOCABULARY = 5000;

/** So many words, of which a few are common and most are rare. A seed always gives the same. */
function words(seed, count) {
  const next = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  next();
  return Array.from({ length: count }, () => `term${Math.floor(VOCABULARY * next() ** 3)}`).join(' ');
}

/** Its request and findings have words enough to fill its entry in the index. */
async function decide(client, number) {
  const request = `case${number} ${words(number + 1, 70)}`;
  const { runId, dueSteps } = await client.call('squad_review', { request, subject: `Design ${number}`, project: 'shop' });
  const findings = [1, 2, 3].map((at) => ({ severity: 'condition', title: words(number * 4 + at + 1e6, 16), fix: 'Mend it.' }));
  const result = await client.call('squad_continue', { runId, step: dueSteps[0].step, output: JSON.stringify({ findings }) });
  assert.equal(result.verdict, 'Go-With-Conditions');
  return { runId, request };
}

export async function decisions(bench) {
  const [count, cwd] = [bench.scaled(10_000), bench.folder()];
  writeFileSync(join(cwd, 'squad.yml'), 'council: [security]\nchallenge: false\n');
  const start = async () => {
    const server = bench.spawn([bench.binary], { cwd, env: { SQUAD_MCP_RUN_ENCRYPTION_KEY_B64: Buffer.alloc(32, 1).toString('base64') } });
    return { server, client: await overStdio(server) };
  };
  const maker = await start();
  const oldest = await decide(maker.client, 0);
  for (let number = 1; number < count; number++) await decide(maker.client, number);
  await maker.server.stop();

  const { server, client } = await start();
  const recall = () => client.call('squad_plan', { request: oldest.request, project: 'shop' });
  const search = (query) => () => client.call('squad_runs', { query, project: 'shop' });
  assert.ok((await recall()).stateContext.includes(oldest.runId));
  assert.deepEqual((await search('case0')()).runs.map(({ runId }) => runId), [oldest.runId]);
  assert.equal((await search('term0')()).runs.length, 10);

  const works = { 'recall, in a `squad_plan` charter': recall, '`squad_runs` for a word of the oldest': search('case0'), '`squad_runs` for a common word': search('term0') };
  const measured = await costs(Object.values(works).map((work) => ({ pid: server.pid, work })), { calls: 10, warmUp: 1 });
  const sdk = await sdkStart(bench);
  return Object.keys(works).map((name, at) =>
    ratioRow(`CPU for ${name}, beside ${count.toLocaleString('en')} decisions`, ms, [measured[at].cpu, sdk.ms], "SDK's start", 0.16),
  );
}

// Each of the reviews that fill the store recalls those before it.
decisions.timeoutMs = 900_000;
