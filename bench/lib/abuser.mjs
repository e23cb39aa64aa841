// Makes one call many times at once, as a process of its own, so that its CPU does not delay the probes.
// Its order is JSON on stdin. It prints how many calls ended in each way.
import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { MCP_HEADERS } from './clients.mjs';

const { url, token, tool, args, width, repeatMs = 0, patienceMs } = await json(process.stdin);
const body = Buffer.from(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: tool, arguments: args } }));
const options = { method: 'POST', agent: new Agent({ keepAlive: true }), headers: { ...MCP_HEADERS, authorization: `Bearer ${token}` } };

async function ending(response) {
  if (response.statusCode !== 200) {
    response.resume();
    return `refused with ${response.statusCode}`;
  }
  const { result, error } = await json(response);
  if (error) return `refused with ${error.code}`;
  return result.isError ? `refused with \`${result.structuredContent?.error?.code ?? result.structuredContent?.reason}\`` : 'answered';
}

const call = () =>
  new Promise((resolve, reject) => request(`${url}/mcp`, options, resolve).on('error', reject).end(body))
    .then(ending)
    .catch((error) => `dropped with ${error.code ?? error.name}`);

const endings = { unanswered: 0 };
const until = performance.now() + repeatMs;
async function lane() {
  do {
    endings.unanswered++;
    const ended = await call();
    endings.unanswered--;
    endings[ended] = (endings[ended] ?? 0) + 1;
  } while (performance.now() < until);
}

await Promise.race([Promise.all(Array.from({ length: width }, lane)), sleep(patienceMs)]);
process.stdout.write(JSON.stringify(endings), () => process.exit());
