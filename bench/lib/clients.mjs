// Bare MCP clients, which leave as much of the machine as they can to what is measured. Any error throws.
import assert from 'node:assert/strict';
import { Agent, request } from 'node:http';
import { createInterface } from 'node:readline';

const PROTOCOL = '2025-11-25';
const HELLO = { protocolVersion: PROTOCOL, capabilities: {}, clientInfo: { name: 'bench', version: '1' } };
const INITIALIZED = { jsonrpc: '2.0', method: 'notifications/initialized' };
const agent = new Agent({ keepAlive: true });

export const MCP_HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', 'mcp-protocol-version': PROTOCOL };

/** `exchange` sends a message and gives the text of its reply. */
function client(exchange) {
  let id = 0;
  const ask = async (method, params, ...more) => {
    const reply = await exchange({ jsonrpc: '2.0', id: ++id, method, params }, ...more);
    const { result } = JSON.parse(reply);
    if (!result || result.isError) throw new Error(`${params?.name ?? method} failed: ${reply.slice(0, 500)}`);
    return result;
  };
  return {
    initialize: () => ask('initialize', HELLO),
    listTools: async (token) => (await ask('tools/list', {}, token)).tools,
    call: async (name, args) => (await ask('tools/call', { name, arguments: args })).structuredContent,
  };
}

/** It takes one call at a time. */
export async function overStdio({ child, log }) {
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
  child.stdin.on('error', () => {}); // The end of stdout reports it, with the log.
  const mcp = client(async (message) => {
    write(message);
    return (await lines.next()).value ?? assert.fail(`the server ended: ${log()}`);
  });
  await mcp.initialize();
  write(INITIALIZED);
  return mcp;
}

/** A GET, or with `body` a POST. With `reconnect`, it has a connection of its own. */
export function send(url, { headers, body, reconnect } = {}) {
  return new Promise((resolve, reject) => {
    const outgoing = request(url, { agent: reconnect ? false : agent, headers, method: body ? 'POST' : 'GET' }, (response) => {
      const chunks = [];
      response.on('data', (chunk) => chunks.push(chunk)).on('error', reject);
      response.on('end', () => {
        const text = Buffer.concat(chunks).toString();
        if (response.statusCode < 300) resolve({ text, headers: response.headers });
        else reject(new Error(`${url} answered ${response.statusCode}: ${text}`));
      });
    });
    outgoing.on('error', reject).end(body && JSON.stringify(body));
  });
}

export async function overHttp({ url }, usualToken) {
  const usual = { ...MCP_HEADERS, authorization: `Bearer ${usualToken}` };
  // An MCP session belongs to one person, so a call with another's token goes without it.
  const authorized = async (path, body, token) => {
    const { text, headers } = await send(url + path, { body, headers: token ? { ...MCP_HEADERS, authorization: `Bearer ${token}` } : usual });
    if (!token && headers['mcp-session-id']) usual['mcp-session-id'] = headers['mcp-session-id'];
    return text;
  };
  const mcp = client((message, token) => authorized('/mcp', message, token));
  await mcp.initialize();
  await authorized('/mcp', INITIALIZED);
  return {
    ...mcp,
    admin: async (path, body) => JSON.parse(await authorized(`/admin/${path}`, body)),
    /** The run's status once it has stopped. Each call waits for that, up to the server's reply deadline. */
    async settled(runId) {
      for (let tries = 0; tries < 6; tries++) {
        const status = await mcp.call('squad_status', { runId });
        if (!['running', 'queued'].includes(status.outcome)) return status;
      }
      return { outcome: 'running' };
    },
  };
}
