// The yardstick for work that the baseline cannot do: its start, on this machine at this moment.
import { overStdio } from '../lib/clients.mjs';
import { median, peakMib } from '../lib/measure.mjs';
import { baselineCommand } from './command.mjs';

const REPEATS = 5;

/** From spawning a server to its list of tools. */
export async function startOnce(bench, command, cwd = bench.folder()) {
  const began = performance.now();
  const server = bench.spawn(command, { cwd });
  const tools = await (await overStdio(server)).listTools();
  const result = { tools, took: performance.now() - began, peak: peakMib(server.pid) };
  await server.stop();
  return result;
}

export async function sdkStart(bench) {
  const starts = [];
  for (let turn = 0; turn < REPEATS; turn++) starts.push(await startOnce(bench, baselineCommand(bench, 'stdio', [])));
  return { ms: median(starts.map(({ took }) => took)), mib: median(starts.map(({ peak }) => peak)) };
}
