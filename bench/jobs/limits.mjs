// How long the slowest refusal takes, of those that the tests check.
import assert from 'node:assert/strict';
import { CAP, OVERSIZED, attempt } from '../../tests/interop/oversized.mjs';
import { sdkStart } from '../baseline/start.mjs';
import { ms, ratioRow } from '../lib/report.mjs';

export async function limits(bench) {
  const refusals = [];
  for (const [what, input] of Object.entries(OVERSIZED)) {
    const { said, ms: took } = await attempt(input, bench.binary, bench.folder());
    assert.match(said, input.says);
    refusals.push({ what, took });
  }
  const [slowest] = refusals.toSorted((a, b) => b.took - a.took);
  const work = `the slowest of ${refusals.length} refusals of input past a limit, within ${CAP.mib} MiB (${slowest.what})`;
  return [ratioRow(work, ms, [slowest.took, (await sdkStart(bench)).ms], "SDK's start", 6.4)];
}
