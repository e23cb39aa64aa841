// The real binary, with a scripted model and a mock identity provider on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { OAuth2Server } from 'oauth2-mock-server';

export const BINARY = resolve(process.env.SQUAD_TEST_BINARY ?? join(import.meta.dirname, '../../target/debug/squad-mcp'));
export const PAYMENTS = 'Should we ship the payment migration on Friday?';
export const AUDIENCE = 'api://squad';
export const CLIENT_INFO = { name: 'interop', version: '1' };
const SCOPES = 'Squad.Research Squad.Plan Squad.Review Squad.Architect Squad.Run Squad.Render Squad.Workflow Squad.Team Squad.Query';

/** The path of a program on PATH or in `folders`. A test that lacks its program fails. */
export function program(name, ...folders) {
  const path = [...process.env.PATH.split(delimiter), ...folders].map((folder) => resolve(folder, name)).find(existsSync);
  if (!path) throw new Error(`install ${name}`);
  return path;
}

export function folder(t) {
  const path = mkdtempSync(join(tmpdir(), 'squad-'));
  t.after(() => rmSync(path, { recursive: true, force: true, maxRetries: 5 }));
  return path;
}

export async function listen(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const ballot = (verdict, more = {}) =>
  JSON.stringify({ verdict, risk: 'Low', blockingIssues: [], conditions: [], followUps: [], rationale: 'As planned.', ...more });
const TRIAGE = JSON.stringify({ roles: [], council: false, why: '' });
export const BACKLOG = JSON.stringify({ summary: 'Move the payments.', epics: [{ title: 'Migration', stories: [{ title: 'Rehearse' }] }] });

/** Settings for a model that answers as `script` says, and otherwise agreeably. An answer with a `status` is a refusal. */
export async function scriptedModel(t, script = () => undefined) {
  const calls = [];
  const url = await listen(t, async (request, response) => {
    const body = await json(request);
    const call = { schema: body.response_format?.json_schema.name, system: body.messages[0].content, user: body.messages[1].content };
    call.prompt = body.messages.map((message) => message.content).join('\n');
    calls.push(call);
    const content = (await script(call)) ?? { ballot: ballot('Approve'), backlog: BACKLOG, triage: TRIAGE }[call.schema] ?? 'Findings.';
    response.setHeader('content-type', 'application/json');
    if (content.status) return response.writeHead(content.status, { 'retry-after': content.retryAfter }).end(JSON.stringify({ error: content }));
    response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: 'stop' }], usage: { prompt_tokens: 2400, completion_tokens: 600 } }));
  });
  return { calls, settings: { SQUAD_MCP_MODEL_ENDPOINT: `${url}/v1`, SQUAD_MCP_MODEL_DEPLOYMENT: 'scripted' } };
}

export async function identityProvider(t) {
  const server = new OAuth2Server();
  await server.issuer.keys.generate('RS256');
  await server.start(0, '127.0.0.1');
  t.after(() => server.stop());
  server.issuer.url = `http://127.0.0.1:${server.address().port}`;
  const claims = (more) => ({ aud: AUDIENCE, tid: 'home', oid: 'requester', scp: SCOPES, ...more });
  return {
    server,
    claims,
    token: (more) => server.issuer.buildToken({ scopesOrTransform: (_, payload) => Object.assign(payload, claims(more)) }),
    settings: {
      SQUAD_MCP_AUDIENCE: AUDIENCE,
      SQUAD_MCP_JWKS_URI: `${server.issuer.url}/jwks`,
      SQUAD_MCP_ALLOWED_ISSUERS: server.issuer.url,
      SQUAD_MCP_REMOTE_PIPELINE_ENABLED: 'true',
    },
  };
}

/** Starts `serve` on a free port. `printed(pattern)` waits for a match in its output. */
export async function serve(t, settings, cwd = folder(t)) {
  const child = spawn(BINARY, ['serve'], { cwd, env: { PORT: '0', SQUAD_MCP_BIND: '127.0.0.1', ...settings } });
  t.after(() => child.kill('SIGKILL'));
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (output += chunk));
  const printed = async (pattern) => {
    while (!pattern.test(output)) {
      if (child.exitCode !== null) throw new Error(output);
      await new Promise((done) => setTimeout(done, 20));
    }
    return output.match(pattern)[1];
  };
  return { child, url: await printed(/listening on (\S+)\s/), printed, output: () => output };
}

async function connect(t, transport) {
  const client = new Client(CLIENT_INFO);
  await client.connect(transport);
  t.after(() => client.close());
  return client;
}

export const overStdio = (t, cwd, args = []) => connect(t, new StdioClientTransport({ command: BINARY, args, cwd }));

export const bearer = (token) => ({ requestInit: { headers: { authorization: `Bearer ${token}` } } });

export const overHttp = (t, url, token) => connect(t, new StreamableHTTPClientTransport(new URL(`${url}/mcp`), bearer(token)));

export const admin = (url, token, verb, runId) =>
  fetch(`${url}/admin/${verb}`, { method: 'POST', body: JSON.stringify({ runId }), ...bearer(token).requestInit });
