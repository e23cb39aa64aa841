// The table, and the conditions under which it was measured.
import { execFileSync } from 'node:child_process';
import { availableParallelism, cpus, machine, release, totalmem } from 'node:os';
import manifest from '../package.json' with { type: 'json' };

/** The most that ten times the input may cost, and still count as in proportion. */
const IN_PROPORTION = 12;

export const count = (value) => value.toLocaleString('en-US', { maximumFractionDigits: 6 });
export const figure = (value) => count(value < 100 ? Number(value.toPrecision(3)) : Math.round(value));
export const ms = (value) => `${figure(value)} ms`;
export const mib = (value) => `${figure(value)} MiB`;
export const times = (value) => `${figure(value)}×`;

/** A row for work that must cost, in both CPU and waiting, at most twice as much in a large store as in a small one. */
export function storeRow(work, unit, [few, many], [small, large]) {
  const [cpu, wall] = [large.cpu / small.cpu, large.wall / small.wall];
  return {
    work: `${work}, at ${count(many)} stored ${unit}`,
    measured: `${ms(large.cpu)} of CPU (${times(cpu)}), ${ms(large.wall)} to answer (${times(wall)})`,
    baseline: `${ms(small.cpu)} and ${ms(small.wall)} at ${count(few)}`,
    target: 'at most 2× each',
    met: cpu <= 2 && wall <= 2,
  };
}

/** A row for `large`, the milliseconds that ten times the input of `small` took. */
export const proportionRow = (work, smallInput, [small, large]) => ({
  work,
  measured: `${ms(large)} (${times(large / small)})`,
  baseline: `${ms(small)} for ${smallInput}`,
  target: `in proportion: at most ${times(IN_PROPORTION)}`,
  met: large / small <= IN_PROPORTION,
});

/** A row for a `measured` figure that may be `most` times that of the baseline which is `named`. */
export const ratioRow = (work, unit, [measured, baseline], named, most) => ({
  work,
  measured: `${unit(measured)} (${times(measured / baseline)})`,
  baseline: `${named}: ${unit(baseline)}`,
  target: `at most ${times(most)}`,
  met: measured / baseline <= most,
});

export function table(rows) {
  const body = rows.map((row) => [row.work, row.measured, row.baseline ?? '–', row.target ?? '–', row.met ? 'met' : '**MISSED**']);
  const lines = [['Work', 'Measured', 'Baseline', 'Target', 'Result'], Array(5).fill('---'), ...body];
  return lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

export function conditions(bench) {
  const personas = JSON.parse(bench.command(['cast', 'list', '--json', bench.cast])).length;
  const fileSystem = execFileSync('df', ['-PT', bench.root], { encoding: 'utf8' }).split('\n')[1].split(/\s+/)[1];
  const { '@modelcontextprotocol/sdk': sdk, jose } = manifest.devDependencies;
  return [
    `- Hardware: ${availableParallelism()} cores of ${cpus()[0]?.model}, ${figure(totalmem() / 2 ** 30)} GiB, Linux ${release()} on ${machine()}, stores on ${fileSystem}. The client and the mock model run on the same cores.`,
    `- Versions: ${bench.command(['--version']).trim()}, Node ${process.versions.node}, TypeScript SDK ${sdk}, jose ${jose}.`,
    `- Cast: ${bench.isCastGiven ? 'from `SQUAD_BENCH_CAST`' : 'an export of the built-in one'}, with ${personas} personas.`,
    '- "SDK" is a minimal server on the TypeScript SDK with the same tool list and, over HTTP, an RS256 check of each token. For a call it asks the model and makes one synced write. It reads no cast and writes no log.',
    ...(bench.quick ? ['- Run with `--quick`: these figures try the benchmark, and say nothing about the targets.'] : []),
  ].join('\n');
}
