// What an editor waits for: from spawning the server to its list of tools.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { baselineCommand } from '../baseline/command.mjs';
import { overStdio } from '../lib/clients.mjs';
import { median, medians, peakMib } from '../lib/measure.mjs';
import { mib, ms, times } from '../lib/report.mjs';

const AGENTS = 500;

function boardWithAgents(bench) {
  const folder = bench.folder();
  mkdirSync(join(folder, 'agents'));
  for (let number = 1; number <= AGENTS; number++) {
    const header = `---\nname: expert-${number}\ndescription: Use for field ${number}.\n---\n`;
    writeFileSync(join(folder, 'agents', `expert-${number}.md`), header + 'Check each claim against the code.\n'.repeat(140));
  }
  writeFileSync(join(folder, 'squad.yml'), `agents: [agents]\nreviewers: [expert-${AGENTS}]\n`);
  return folder;
}

async function startOnce(bench, command, cwd = bench.folder()) {
  const began = performance.now();
  const server = bench.spawn(command, { cwd });
  const tools = await (await overStdio(server)).listTools();
  const result = { tools, took: performance.now() - began, peak: peakMib(server.pid) };
  await server.stop();
  return result;
}

export async function start(bench) {
  const product = [bench.binary, '--cast', bench.cast];
  const { tools } = await startOnce(bench, product);
  const peaks = [[], []];
  const trials = [product, baselineCommand(bench, 'stdio', tools)].map((command, at) => async () => {
    const result = await startOnce(bench, command);
    assert.deepEqual(result.tools, tools);
    peaks[at].push(result.peak);
    return result.took;
  });
  const [ours, sdk] = await medians(trials, bench.scaled(21));
  const [ourPeak, sdkPeak] = peaks.map(median);
  const project = boardWithAgents(bench);
  const [withBoard] = await medians([async () => (await startOnce(bench, [bench.binary], project)).took], bench.scaled(21));
  const work = 'stdio, spawn to `tools/list`, with the cast on disk';
  return [
    { work, measured: ms(ours), baseline: `SDK: ${ms(sdk)}`, target: 'at most 19 ms', met: ours <= 19 },
    { work: 'its speed beside the SDK', measured: times(sdk / ours), baseline: 'SDK: 1×', target: 'at least 20×', met: sdk / ours >= 20 },
    { work: 'its peak memory', measured: mib(ourPeak), baseline: `SDK: ${mib(sdkPeak)}`, target: 'under 16 MiB', met: ourPeak < 16 },
    { work: `the same start, with a board of ${AGENTS} agent files of 5 KB`, measured: ms(withBoard), target: 'under 100 ms', met: withBoard < 100 },
  ];
}
