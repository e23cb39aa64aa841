// The baseline: the official SDK's low-level server. It lists the tools in the file that it is given, and answers any
// call with one request to the model and one synced write. It routes nothing, and counts no cost.
import { readFileSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const tools = JSON.parse(readFileSync(process.argv[2], 'utf8'));

export const server = new Server({ name: 'baseline', version: '1' }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
  const body = JSON.stringify({ messages: [{ role: 'user', content: params.arguments.request }] });
  const reply = await fetch(`${process.env.SQUAD_MCP_MODEL_ENDPOINT}/chat/completions`, { method: 'POST', body });
  const text = (await reply.json()).choices[0].message.content;
  await appendFile('answers.jsonl', `${JSON.stringify(text)}\n`, { flush: true });
  return { content: [{ type: 'text', text }], structuredContent: { outcome: 'completed' } };
});
