// `squad-mcp review` on a large branch, from start to exit, with a model that answers at once.
import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sdkStart } from '../baseline/start.mjs';
import { elapsedMs, medians } from '../lib/measure.mjs';
import { scriptedModel } from '../lib/mocks.mjs';
import { count, mib, ms, proportionRow, ratioRow } from '../lib/report.mjs';

const UNCAPPED = { SQUAD_MCP_RUN_COST_CEILING_USD: '10000', SQUAD_MCP_TENANT_COST_CEILING_USD: '10000' };
const line = (file, at) => `    total_${file}_${at} = weigh(parcel, ${at}) + surcharge(zone)\n`;

/** A branch that adds 2 KB to each of `files` files. */
function branch(bench, files) {
  const root = bench.folder();
  const git = (...args) => execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', '-c', 'gc.auto=0', ...args], { cwd: root, env: {} });
  const commit = (lines) => {
    for (let file = 0; file < files; file++) {
      mkdirSync(join(root, `area${file % 50}`), { recursive: true });
      writeFileSync(join(root, `area${file % 50}/module${file}.py`), Array.from({ length: lines }, (_, at) => line(file, at)).join(''));
    }
    git('add', '--all');
    git('commit', '--quiet', '--message=Work');
  };
  git('init', '--quiet', '--initial-branch=main');
  commit(3);
  git('checkout', '--quiet', '-b', 'feature');
  commit(40);
  return root;
}

/** Each seat raises a condition on the first new line of its part, so that every part is checked and challenged. */
function answer({ messages, response_format: format }) {
  if (format.json_schema.name === 'challenge') return JSON.stringify({ rulings: [] });
  const [, path, quote] = messages[1].content.match(/^=== (\S+)\n[^]*?^\+(.*)$/m);
  const finding = { severity: 'condition', title: 'The zone is not checked', path, quote, why: 'It may be unknown.', fix: 'Check it.' };
  return JSON.stringify({ summary: 'Read it.', findings: [finding], lookups: [] });
}

export async function review(bench) {
  const model = await scriptedModel(bench, undefined, answer);
  const sizes = [bench.scaled(1000), bench.scaled(10_000)];
  const peaks = [0, 0];
  const trial = (files, at) => {
    const cwd = branch(bench, files);
    return () =>
      elapsedMs(async () => {
        const store = bench.folder();
        const env = { ...model.settings, ...UNCAPPED, SQUAD_MCP_RUN_STATE_DIR: store };
        const timed = ['--format=%M', `--output=${store}/peak`, bench.binary, 'review', '--allow-conditions', '--format=json'];
        const running = promisify(execFile)('/usr/bin/time', timed, { cwd, env, maxBuffer: 2 ** 26 });
        running.child.stdin.end();
        const { verdict, coverage, findings } = JSON.parse((await running).stdout);
        assert.deepEqual([verdict, coverage.read.length, findings[0].check], ['Go-With-Conditions', files, 'quoted']);
        peaks[at] = Math.max(peaks[at], Number(readFileSync(`${store}/peak`, 'utf8')) / 1024);
      });
  };
  const [small, large] = await medians(sizes.map(trial), 5);
  const change = (files) => `${count(files)} files and ${count(files / 500)} MB`;
  const sdk = await sdkStart(bench);
  return [
    ratioRow(`\`review\` from start to exit, ${change(sizes[0])}`, ms, [small, sdk.ms], "SDK's start", 3),
    ratioRow('its peak memory', mib, [peaks[0], sdk.mib], "SDK's start", 1.35),
    proportionRow(`\`review\`, ${change(sizes[1])}`, count(sizes[0]), [small, large]),
    ratioRow('its peak memory', mib, [peaks[1], peaks[0]], `${count(sizes[0])} files`, 12),
  ];
}
