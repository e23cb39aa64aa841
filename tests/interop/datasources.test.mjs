// Datasources, read from servers built on the official TypeScript SDK.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { folder, identityProvider, listen, overHttp, scriptedModel, serve } from './harness.mjs';

test("a tool's text reaches the prompt over Streamable HTTP and over SSE", async (t) => {
  const connect = async (transport) => {
    const server = new McpServer({ name: 'inventory', version: '1' });
    server.registerTool('list_alerts', {}, () => ({ content: [{ type: 'text', text: 'One alert is open.' }] }));
    await server.connect(transport);
    t.after(() => server.close());
  };
  const streamable = new StreamableHTTPServerTransport({ sessionIdGenerator: () => crypto.randomUUID() });
  await connect(streamable);
  let sse;
  const inventory = await listen(t, (request, response) => {
    if (request.url === '/mcp') return streamable.handleRequest(request, response);
    if (request.url !== '/sse') return sse.handlePostMessage(request, response);
    sse = new SSEServerTransport('/messages', response);
    return connect(sse);
  });

  const file = join(folder(t), 'datasources.yml');
  const source = (name, path) => ({ type: 'mcp', name, url: inventory + path, tools: ['list_alerts'] });
  writeFileSync(file, JSON.stringify({ researcher: [source('streamable', '/mcp'), source('older', '/sse')] }));
  const [identity, model] = await Promise.all([identityProvider(t), scriptedModel(t)]);
  const { url } = await serve(t, { ...identity.settings, ...model.settings, SQUAD_MCP_DATASOURCES_FILE: file });
  const client = await overHttp(t, url, await identity.token());
  const { structuredContent } = await client.callTool({ name: 'squad_research', arguments: { request: 'Which hosts are short of disk?' } });

  assert.equal(structuredContent.outcome, 'completed');
  assert.equal(
    model.calls[0].user.match(/<infra_data>\n([^]*?)\n<\/infra_data>/)[1],
    '[mcp:streamable:list_alerts] One alert is open.\n[mcp:older:list_alerts] One alert is open.',
  );
});
