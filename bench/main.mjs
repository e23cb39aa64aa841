// Runs the chosen jobs one after another. The report goes to stdout, and progress to stderr.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { abuse } from './jobs/abuse.mjs';
import { council } from './jobs/council.mjs';
import { decisions } from './jobs/decisions.mjs';
import { input } from './jobs/input.mjs';
import { limits } from './jobs/limits.mjs';
import { list } from './jobs/list.mjs';
import { load } from './jobs/load.mjs';
import { memory } from './jobs/memory.mjs';
import { messages } from './jobs/messages.mjs';
import { plan } from './jobs/plan.mjs';
import { postgres } from './jobs/postgres.mjs';
import { prompts } from './jobs/prompts.mjs';
import { render } from './jobs/render.mjs';
import { review } from './jobs/review.mjs';
import { runs } from './jobs/runs.mjs';
import { start } from './jobs/start.mjs';
import { Bench } from './lib/bench.mjs';
import { conditions, table } from './lib/report.mjs';

const JOBS = { start, list, plan, postgres, council, prompts, review, runs, decisions, load, memory, render, messages, input, limits, abuse };
const JOB_TIMEOUT_MS = 180_000;
const USAGE = `Usage: bench/run [--quick] [JOB...]

Jobs, all by default: ${Object.keys(JOBS).join(', ')}

  --quick             A tenth of the sizes and repeats, to try the benchmark itself
  SQUAD_BENCH_BINARY  Measure this binary, and build none
  SQUAD_BENCH_CAST    The cast on disk; by default, an export of the built-in one
  TMPDIR              Where the stores go; choose a real disk, or syncs cost nothing

It needs Linux, git, prlimit, GNU time, PostgreSQL and Node 22.13 or later. A missed target is reported and exits
with 0; a job that fails exits with 1.`;

function refuse(why) {
  console.error(`${why}\n\n${USAGE}`);
  process.exit(2);
}

function readArguments() {
  try {
    return parseArgs({ allowPositionals: true, options: { quick: { type: 'boolean' }, help: { type: 'boolean' } } });
  } catch (error) {
    return refuse(error.message);
  }
}

function existing(variable) {
  const path = process.env[variable] ?? '';
  return existsSync(path) ? resolve(path) : refuse(`${variable} names nothing that exists: "${path}"`);
}

const { values: options, positionals: named } = readArguments();
if (options.help) {
  console.log(USAGE);
  process.exit(0);
}
for (const name of named) if (!Object.hasOwn(JOBS, name)) refuse(`There is no job "${name}".`);
if (!existsSync('/proc/self/schedstat')) refuse('CPU time is read from /proc/PID/schedstat, which this system lacks.');

const bench = new Bench({
  binary: existing('SQUAD_BENCH_BINARY'),
  cast: process.env.SQUAD_BENCH_CAST ? existing('SQUAD_BENCH_CAST') : undefined,
  quick: options.quick,
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(130));

const rows = [];
for (const [name, job] of Object.entries(JOBS).filter(([name]) => named.length === 0 || named.includes(name))) {
  const began = performance.now();
  const timeoutMs = job.timeoutMs ?? JOB_TIMEOUT_MS;
  const overdue = new Promise((_, reject) => {
    const timer = setTimeout(() => reject(new Error(`not done in ${timeoutMs} ms`)), timeoutMs);
    bench.after(() => clearTimeout(timer));
  });
  try {
    rows.push(...(await Promise.race([job(bench), overdue])));
  } catch (error) {
    console.error(error);
    rows.push({ work: name, measured: 'the job failed; see stderr', met: false });
    process.exitCode = 1;
  }
  await bench.tidy();
  console.error(`${name}: ${((performance.now() - began) / 1000).toFixed(1)} s`);
}
process.stdout.write(`${table(rows)}\n\n${conditions(bench)}\n`, () => process.exit());
