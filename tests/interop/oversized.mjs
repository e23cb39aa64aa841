// An input past each limit of docs/limits.md that refuses, for the real binary under a cap on memory and CPU time.
// The tests check each refusal, and the benchmark times it.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';

const [KIB, MIB, GIB] = [2 ** 10, 2 ** 20, 2 ** 30];
export const CAP = { mib: 256, cpuSeconds: 60 };
const PRLIMIT = [`--data=${CAP.mib * MIB}`, `--cpu=${CAP.cpuSeconds}`];

const text = (bytes) => 'word '.repeat(Math.ceil(bytes / 5));
const many = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);

/** The product in `cwd`. The methods that a case ends with give the words of its refusal. */
class Capped {
  #cleanups = [];

  constructor(binary, cwd) {
    Object.assign(this, { binary, cwd, env: { PATH: process.env.PATH } });
  }

  async close() {
    for (const cleanup of this.#cleanups) await cleanup();
  }

  #spawn(args) {
    const child = spawn('prlimit', [...PRLIMIT, this.binary, ...args], { cwd: this.cwd, env: { ...this.env, PORT: '0' }, stdio: ['pipe', 'pipe', 'ignore'] });
    const ended = once(child, 'exit');
    this.#cleanups.push(() => (child.kill('SIGKILL'), ended));
    const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
    return { child, line: async () => (await lines.next()).value ?? Promise.reject(new Error(`the server died: ${await ended}`)) };
  }

  /** A number stands for that many zero bytes, which take no room on disk. */
  write(path, content) {
    mkdirSync(dirname(join(this.cwd, path)), { recursive: true });
    writeFileSync(join(this.cwd, path), typeof content === 'number' ? '' : content);
    if (typeof content === 'number') truncateSync(join(this.cwd, path), content);
  }

  command(...args) {
    return new Promise((resolve, reject) =>
      execFile('prlimit', [...PRLIMIT, this.binary, ...args], { cwd: this.cwd, env: this.env }, (error, stdout, stderr) =>
        error && ![1, 2].includes(error.code) ? reject(error) : resolve(stdout + stderr),
      ),
    );
  }

  async exchange(message) {
    if (!this.stdio) {
      this.stdio = this.#spawn(['--toolsets', 'squad,workflow,team,conversation']);
      await this.exchange('{"jsonrpc":"2.0","id":0,"method":"initialize"}\n');
    }
    this.stdio.child.stdin.write(message);
    return this.stdio.line();
  }

  async call(name, args) {
    const reply = await this.exchange(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: args } })}\n`);
    return JSON.parse(reply).result.structuredContent;
  }

  async serve() {
    const { line } = this.#spawn(['serve']);
    this.url = (await line()).match(/http:[^,]+/)[0];
    while (!this.token) this.token = (await line()).match(/squad-operator-\w+/)?.[0];
  }

  async fetch(path, body) {
    const response = await fetch(this.url + path, { method: body ? 'POST' : 'GET', body, headers: { authorization: `Bearer ${this.token}` } });
    return `${response.status} ${await response.text()}`;
  }

  /** Sets a model that sends `piece` for as long as it is read. */
  async endlessModel(type, piece) {
    const server = createServer((_, response) => {
      const flood = () => response.write(piece) && setImmediate(flood);
      response.setHeader('content-type', type).on('drain', flood);
      flood();
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    this.#cleanups.push(() => server.close().closeAllConnections());
    Object.assign(this.env, { SQUAD_MCP_MODEL_ENDPOINT: `http://127.0.0.1:${server.address().port}/v1`, SQUAD_MCP_MODEL_DEPLOYMENT: 'endless' });
    // A lower output limit would cut the stream off first.
    this.env.SQUAD_MCP_MODEL_MAX_OUTPUT_TOKENS = '1000000';
  }
}

/** Sets the case up, and gives what the product said to it and how long that took. */
export async function attempt({ prepare, send }, binary, cwd) {
  const product = new Capped(binary, cwd);
  try {
    const prepared = await prepare?.(product);
    const began = performance.now();
    return { said: await send(product, prepared), ms: performance.now() - began };
  } finally {
    await product.close();
  }
}

/** `setUp` gives the arguments that come from earlier calls. */
const tool = (says, name, args, setUp = (product) => product.call('team_list', {}).then(() => ({}))) => ({
  says,
  prepare: async (product) => ({ ...(await setUp(product)), ...args() }),
  send: async (product, all) => (await product.call(name, all)).error?.message ?? 'It was accepted.',
});
const raw = (says, message) => ({ says, prepare: message, send: (product, line) => product.exchange(line) });
const http = (says, path, body) => ({ says, prepare: (product) => product.serve().then(body), send: (product, made) => product.fetch(path, made) });
const command = (says, args, prepare) => ({ says, prepare, send: (product) => product.command(...args) });
const inCast = (says, path) =>
  command(says, ['cast', 'check', 'cast'], (product) => product.command('cast', 'export', 'cast').then(() => product.write(`cast/${path}`, GIB)));
const deck = (says, content, style = {}) =>
  command(says, ['render', 'deck.yaml', '--style', 'style.yaml', '-o', 'deck.pptx'], (product) => {
    const made = content();
    product.write('deck.yaml', typeof made === 'object' ? JSON.stringify(made) : made);
    product.write('style.yaml', JSON.stringify(style));
  });
const BOX = { left: 1, top: 1, width: 4, height: 2 };
const element = (says, make) => deck(says, () => ({ slides: [{ elements: [{ ...BOX, ...make() }] }] }));
const ONE_SLIDE = () => ({ slides: [{ title: 'One' }] });

const enforcedRun = async (product) => ({ runId: (await product.call('squad_run', { request: 'Plan it', enforce: true })).runId, step: 'researcher' });
const workflow = async (product) => ({ workflowId: (await product.call('start_workflow', { prompt: 'Fix auth' })).workflowId });
const team = async (product, name = 'crew') => ({ team_id: (await product.call('team_create', { name, lead_agent_id: 'ada' })).team.id });
const repeated = (times, make) => async (product) => {
  for (let at = 0; at < times; at++) await make(product, `crew ${at}`);
};
const messagesOfTeams = (count) => async (product) => {
  const ids = [];
  for (let at = 0; at < count; at++) ids.push((await product.call('room_post_message', { ...(await team(product, `crew ${at}`)), sender: 'user', body: 'Hello' })).message.id);
  return { message_ids: ids };
};
const investigated = async (product) => {
  const task = { ...(await workflow(product)), taskId: 'T1' };
  await product.call('submit_task_result', { ...task, result: { evidence: 'A trace', likelyCause: 'Expiry', confidence: 'high', recommendedNextStep: 'Refresh it' } });
  await product.call('review_task_result', task);
  return { workflowId: task.workflowId };
};
const post = (says, args) => tool(says, 'room_post_message', () => ({ sender: 'ada', body: 'Hello', ...args() }), team);
const member = (says, args) => tool(says, 'member_add', () => ({ agent_id: 'bob', ...args() }), team);
const newTeam = (says, args, setUp) => tool(says, 'team_create', () => ({ name: 'crew', lead_agent_id: 'ada', ...args() }), setUp);
const endless = (says, type, piece) => command(says, ['run', '--tool', 'plan', 'Plan it'], (product) => product.endlessModel(type, piece));
const aliasBomb = () => `a0: &a0 [${text(100)}]\n${many(30, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}, *a${at}]\n`).join('')}slides: *a30`;
const groups = (depth) => ({ type: 'group', elements: [depth ? groups(depth - 1) : BOX] });

export const OVERSIZED = {
  'an HTTP body': http(/^413 .*at most 1000000 bytes/, '/mcp', () => text(4 * MIB)),
  'JSON nested over HTTP': http(/^4\d\d /, '/mcp', () => `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":${'['.repeat(400_000)}${']'.repeat(400_000)}}`),
  '`limit` of an admin list': http(/^400 .*from 1 to 200/, '/admin/runs?limit=1000000000'),
  "an operator's comment": http(/^400 .*at most 4000 bytes/, '/admin/cancel', () => JSON.stringify({ runId: crypto.randomUUID(), comment: text(900 * KIB) })),
  'a message on stdio': raw(/-32600.*at most 4194304 bytes/, () => `${text(64 * MIB)}\n`),
  'JSON nested on stdio': raw(/-32700/, () => `${'['.repeat(3 * MIB)}\n`),
  'a tenant id': command(/1 to 128 bytes/, ['runs', 'list', '--tenant', 't'.repeat(129)]),

  'a request': tool(/the limit is 1000000/, 'squad_run', () => ({ request: text(3 * MIB) })),
  'a question': tool(/the limit is 1000000/, 'query_agent_squad', () => ({ question: text(3 * MIB) })),
  'a context file': command(/limit of 1000000 bytes/, ['run', 'Plan it', '--context-file', 'context.md'], (product) => product.write('context.md', GIB)),
  feedback: tool(/at most 4000 bytes/, 'squad_continue', () => ({ output: 'Done', feedback: text(3 * MIB) }), enforcedRun),
  "an enforced step's output": tool(/at most 262144 bytes/, 'squad_continue', () => ({ output: text(3 * MIB) }), enforcedRun),
  'unfinished enforced runs': tool(/has 100 runs waiting/, 'squad_run', () => ({ request: 'Plan it', enforce: true }), repeated(100, enforcedRun)),
  "a model's answer": endless(/limit of 4194304 bytes/, 'text/event-stream', `data: ${JSON.stringify({ choices: [{ delta: { content: text(8 * KIB) } }] })}\n\n`),
  "a model's whole reply": endless(/limit of 67108864 bytes/, 'application/json', text(64 * KIB)),
  "a line of a model's stream": endless(/limit of 67108864 bytes/, 'text/event-stream', `data: ${text(64 * KIB)}`),
  "a conversation's id": tool(/at most 256 bytes/, 'query_agent_squad', () => ({ question: 'Why?', session_id: text(3 * MIB) })),

  'a persona': inCast(/large\.agent\.md: skipped: .*limit of 1048576 bytes/, 'agents/large.agent.md'),
  'a routing table': inCast(/routing\.instructions\.md: .*limit of 1048576 bytes/, 'instructions/squad/squad-routing.instructions.md'),
  "a cast's lock": inCast(/cast\.lock: .*limit of 16777216 bytes/, 'cast.lock'),
  'an agent.yaml': command(/limit of 1048576 bytes/, ['cast', 'check', '.'], (product) => product.write('agents/ops/agent.yaml', GIB)),
  'aliases in an agent.yaml': command(/agent\.yaml: skipped: .*(alias|budget|limit)/i, ['cast', 'check', '.'], (product) => product.write('agents/ops/agent.yaml', aliasBomb())),
  'nesting in an agent.yaml': command(/agent\.yaml: skipped: .*(depth|recursion|limit)/i, ['cast', 'check', '.'], (product) => product.write('agents/ops/agent.yaml', `a: ${'['.repeat(500_000)}`)),

  "a workflow's prompt": tool(/1 to 20000 characters/, 'start_workflow', () => ({ prompt: text(3 * MIB) })),
  "an error's text": tool(/at most 262144 bytes/, 'diagnose_error', () => ({ errorText: text(3 * MIB) })),
  "a project's context": tool(/at most 262144 bytes/, 'start_workflow', () => ({ prompt: 'Fix auth', projectContext: { notes: text(3 * MIB) } })),
  "a task's result": tool(/at most 262144 bytes/, 'submit_task_result', () => ({ taskId: 'T1', result: { lines: many(500_000, () => 0) } }), workflow),
  'nesting in a result': tool(/nested 64 deep/, 'submit_task_result', () => ({ taskId: 'T1', result: nested(100) }), workflow),
  'an approach': tool(/at most 4000 bytes/, 'expand_workflow_after_discovery', () => ({ selectedApproach: text(3 * MIB) }), investigated),

  'active teams': newTeam(/500 active teams/, () => ({}), repeated(500, team)),
  members: newTeam(/at most 200 members/, () => ({ member_agent_ids: many(200_000, (at) => `agent${at}`) })),
  "a team's name": newTeam(/at most 200 characters/, () => ({ name: text(3 * MIB) })),
  "a team's description": newTeam(/at most 4000 characters/, () => ({ description: text(3 * MIB) })),
  'a handle': member(/1 to 64 letters/, () => ({ agent_id: 'a'.repeat(3 * MIB) })),
  "a role's label": member(/at most 200 characters/, () => ({ role_label: text(3 * MIB) })),
  skills: member(/at most 100 `skills`/, () => ({ skills: many(200_000, () => 'rust') })),
  'a skill': member(/at most 4000 characters/, () => ({ skills: [text(3 * MIB)] })),
  "a message's body": post(/at most 65536 bytes/, () => ({ body: text(3 * MIB) })),
  'a subject': post(/at most 200 characters/, () => ({ subject: text(3 * MIB) })),
  mentions: post(/at most 1000 mentions/, () => ({ mentions: many(200_000, (at) => `agent${at}`) })),
  '`ttl_ms`': post(/from 1 to 604800000/, () => ({ ttl_ms: 2 ** 53 })),
  '`limit` of a room': tool(/from 1 to 500/, 'room_read_messages', () => ({ limit: 2 ** 53 }), team),
  '`wait_ms`': tool(/from 0 to 30000/, 'inbox_peek', () => ({ agent_id: 'ada', wait_ms: 2 ** 53 }), team),
  '`message_ids`': tool(/1 to 500 ids/, 'inbox_ack', () => ({ agent_id: 'ada', message_ids: many(200_000, () => 'msg') }), team),
  'teams in one ack': tool(/at most 32 teams/, 'inbox_ack', () => ({ agent_id: 'ada' }), messagesOfTeams(33)),

  "a deck's YAML": deck(/limit of 8388608 bytes/, () => text(12 * MIB)),
  "a deck's file": deck(/limit of \d+ bytes/, () => GIB),
  "a deck's aliases": deck(/25165824 bytes once its aliases/, aliasBomb),
  'nesting in a deck': deck(/limit of 64 levels/, () => `slides:\n${'- '.repeat(MIB)}x`),
  'nested groups': element(/limit of 20/, () => groups(25)),
  slides: deck(/limit of 2000 items/, () => `slides:\n${'- title: One\n'.repeat(100_000)}`),
  "a table's rows": element(/limit of 1000 items/, () => ({ type: 'table', rows: many(50_000, () => ['a']) })),
  "a table's columns": element(/limit of 75 items/, () => ({ type: 'table', rows: [many(50_000, () => 'a')] })),
  "a chart's series": element(/limit of 255 items/, () => ({ type: 'chart', categories: ['a'], series: many(20_000, () => ({ values: [1] })) })),
  "a chart's points": element(/limit of 50000 points/, () => ({ type: 'chart', categories: many(1000, String), series: many(200, () => ({ values: many(1000, Number) })) })),
  'gradient stops': element(/limit of 100 items/, () => ({ type: 'shape', fill: { type: 'gradient', stops: many(20_000, () => ({ position: 0, color: '#000' })) } })),
  'items of a flow': element(/limit of 100 items/, () => ({ type: 'arrow_flow', items: many(50_000, () => 'a') })),
  "a paragraph's level": element(/from 0 to 8/, () => ({ text: 'a', level: 9 })),
  'a position': element(/from -1000 to 1000/, () => ({ left: 1e300 })),
  "a font's size": element(/from 1 to 4000/, () => ({ text: 'a', font_size: 1e300 })),
  "a font's name": element(/limit of 100 bytes/, () => ({ text: 'a', font: text(MIB) })),
  "a slide's side": deck(/from 1 to 56/, ONE_SLIDE, { dimensions: { width_inches: 57 } }),
  "a deck's metadata": deck(/limit of 255 characters/, ONE_SLIDE, { metadata: { title: text(MIB) } }),
  "a slide's output": element(/slide over the limit of 8388608 bytes/, () => ({ text: 'a\n'.repeat(MIB) })),
  "a deck's output": deck(/deck over the limit of 100663296 bytes/, () => `slides:\n- &s {elements: [${JSON.stringify({ ...BOX, text: '&'.repeat(MIB) })}]}\n${'- *s\n'.repeat(21)}`),

  'a line of an export': command(/line 1 is over the limit of 50331648 bytes/, ['store', 'import', 'store.jsonl'], (product) => product.write('store.jsonl', GIB)),
};
