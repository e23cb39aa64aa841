// What an editor waits for: from spawning the server to its list of tools.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { baselineCommand } from '../baseline/command.mjs';
import { startOnce } from '../baseline/start.mjs';
import { median, medians } from '../lib/measure.mjs';
import { mib, ms, ratioRow, times } from '../lib/report.mjs';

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
  return [
    {
      work: 'stdio, spawn to `tools/list`, with the cast on disk',
      measured: `${ms(ours)} (${times(sdk / ours)} as fast)`,
      baseline: `SDK: ${ms(sdk)}`,
      target: 'at least 30× as fast',
      met: sdk / ours >= 30,
    },
    ratioRow('its peak memory', mib, [ourPeak, sdkPeak], 'SDK', 0.22),
    ratioRow(`the same start, with a board of ${AGENTS} agent files of 5 KB`, ms, [withBoard, sdk], 'SDK', 0.32),
  ];
}
