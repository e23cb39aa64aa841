import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { BINARY, CLIENT_INFO, PAYMENTS, folder, overStdio } from './harness.mjs';

const ROLES = {
  squad_research: 'Squad Researcher',
  squad_plan: 'Squad Lead',
  squad_review: 'Squad Reviewer',
  squad_architect: 'Squad Architect',
  squad_run: 'Squad Coordinator',
};

async function callsEveryTool(client) {
  const { tools } = await client.listTools();
  assert.deepEqual(tools.slice(0, 5).map((tool) => tool.name), Object.keys(ROLES));
  for (const [name, role] of Object.entries(ROLES)) {
    const { content, structuredContent: charter, isError } = await client.callTool({ name, arguments: { request: PAYMENTS } });
    assert.ok(!isError);
    assert.equal(charter.matchedRouting.role, role);
    for (const part of [charter.systemPrompt, charter.framedRequest, charter.stateContext]) assert.ok(content[0].text.includes(part));
    const { contents } = await client.readResource({ uri: charter.route[0].persona });
    assert.ok(contents[0].text.length > 1000);
  }
  assert.equal((await client.listPrompts()).prompts.length, 37);
  assert.equal((await client.callTool({ name: 'squad_plan', arguments: {} })).isError, true);
}

test('the SDK lists and calls the five tools in an empty folder', async (t) => {
  const cwd = folder(t);
  await callsEveryTool(await overStdio(t, cwd));
  assert.deepEqual(readdirSync(cwd), []);
});

test('so does its 2026-07-28 client', async (t) => {
  const client = new Client(CLIENT_INFO, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StdioClientTransport({ command: BINARY, cwd: folder(t) }));
  t.after(() => client.close());
  await callsEveryTool(client);
});

test('a review of a 60 KB change puts under 6 KB into the main conversation', async (t) => {
  const cwd = folder(t);
  const git = (...args) => execFileSync('git', ['-c', 'user.name=Tests', '-c', 'user.email=tests@example.com', ...args], { cwd, env: {} });
  git('init', '--initial-branch=main');
  git('commit', '--allow-empty', '--message=Start');
  const lines = (file) => Array.from({ length: 100 }, (_, line) => `total_${file}_${line} = weigh(parcel, ${line}) + surcharge(zone, rate)\n`);
  const files = Array.from({ length: 12 }, (_, file) => lines(file).join(''));
  files.forEach((text, file) => writeFileSync(join(cwd, `module${file}.py`), text));
  assert.ok(files.join('').length > 60_000);

  const client = await overStdio(t, folder(t));
  const call = (name, args) => client.callTool({ name, arguments: args });
  let mainBytes = 0;
  const inMain = async (name, args) => {
    const result = await call(name, args);
    mainBytes += Buffer.byteLength(JSON.stringify([name, args, result]));
    return result.structuredContent;
  };
  const finding = { severity: 'blocker', title: 'The zone is not checked', path: 'module11.py', quote: 'total_11_99 = weigh(parcel, 99)', why: 'An unknown zone ships for nothing.', fix: 'Refuse it.' };
  const subagent = async (runId, { step, role }) => {
    let [prompt, cursor] = ['', undefined];
    do {
      const page = (await call('squad_step', { runId, step, cursor })).structuredContent;
      [prompt, cursor] = [prompt + page.prompt, page.nextCursor];
    } while (cursor);
    if (role !== 'challenger') assert.ok(files.every((_, file) => prompt.includes(`total_${file}_99 `)));
    const answer = role === 'challenger' ? { rulings: [] } : { summary: 'Read it.', findings: role === 'security' ? [finding] : [] };
    assert.ok(!(await call('squad_continue', { runId, step, output: JSON.stringify(answer) })).isError);
  };

  let result = await inMain('squad_review', { base: 'main', folder: cwd });
  while (result.dueSteps) {
    await Promise.all(result.dueSteps.map((due) => subagent(result.runId, due)));
    result = await inMain('squad_status', { runId: result.runId });
  }
  assert.deepEqual([result.verdict, result.findings[0].line, result.coverage.read.length], ['Stop', 100, 12]);
  t.diagnostic(`${mainBytes} bytes in the main conversation`);
  assert.ok(mainBytes < 6000, `${mainBytes} bytes`);
});
