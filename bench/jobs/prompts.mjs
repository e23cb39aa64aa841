// How much of a council run's prompts a provider could cache, and how near the estimate of their tokens is.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { PAYMENTS, scriptedModel } from '../lib/mocks.mjs';
import { figure } from '../lib/report.mjs';

const DOCUMENT_BYTES = 36_000;
const checkout = (path) => join(import.meta.dirname, '../..', path);
const read = (path) => readFileSync(checkout(path), 'utf8');
const readAll = (folder, ending) =>
  readdirSync(checkout(folder)).filter((name) => name.endsWith(ending)).map((name) => read(`${folder}/${name}`)).join('\n');

/** Whole lines of `text`, over and over, up to the size of the document. */
function documentOf(text) {
  const bytes = Buffer.from(text.repeat(Math.ceil(DOCUMENT_BYTES / Buffer.byteLength(text)))).subarray(0, DOCUMENT_BYTES);
  return bytes.subarray(0, bytes.lastIndexOf('\n')).toString();
}

/** The calls that a command makes on `document`, and what it printed. */
async function callsOf(bench, args, document, settings = {}) {
  const calls = [];
  const record = ({ messages, response_format: format }) => {
    calls.push({ schema: format?.json_schema.name, text: messages.map(({ content }) => content).join('\n') });
    return { findings: '{"findings": []}', triage: '{"roles": [], "council": false}' }[format?.json_schema.name];
  };
  const model = await scriptedModel(bench, undefined, record);
  const cwd = bench.folder();
  writeFileSync(join(cwd, 'document.md'), document);
  const { stdout } = await promisify(execFile)(bench.binary, args, { cwd, env: { ...model.settings, ...settings } });
  return { calls, printed: JSON.parse(stdout) };
}

/** The share of bytes that repeat the start of an earlier call for which `mayShare` holds. */
function repeatedShare(calls, mayShare) {
  const prompts = calls.map((call) => ({ ...call, bytes: Buffer.from(call.text) }));
  const common = (a, b) => {
    const end = a.findIndex((byte, at) => byte !== b[at]);
    return end < 0 ? a.length : end;
  };
  const repeated = prompts.map((prompt, at) => {
    const earlier = prompts.slice(0, at).filter((other) => mayShare(prompt, other));
    return Math.max(0, ...earlier.map((other) => common(prompt.bytes, other.bytes)));
  });
  return sum(repeated) / sum(prompts.map(({ bytes }) => bytes.length));
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (share) => `${figure(share * 100)}%`;

export async function prompts(bench) {
  const documents = {
    prose: documentOf(readAll('docs', '.md')),
    code: documentOf(readAll('src/review', '.rs')),
    Japanese: documentOf(read('bench/japanese.md')),
  };
  const council = ['run', PAYMENTS, '--context-file', 'document.md', '--json'];
  const { calls, printed } = await callsOf(bench, council, documents.prose, { SQUAD_MCP_TRIAGE: 'true' });
  assert.equal(printed.verdict, 'Go');
  const share = repeatedShare(calls, () => true);
  const rows = [
    {
      work: `prompt bytes that repeat an earlier call's start, in a triaged council run of ${calls.length} calls on 36 KB`,
      measured: `${percent(share)}; ${percent(repeatedShare(calls, (a, b) => a.schema === b.schema))} among calls with one schema`,
      target: 'at least 70%',
      met: share >= 0.7,
    },
  ];
  for (const [kind, document] of Object.entries(documents)) {
    const run = await callsOf(bench, council, document);
    const counted = sum(run.calls.map(({ text }) => countTokens(text, { allowedSpecial: 'all' })));
    const ratio = run.printed.expectedInputTokens / counted;
    rows.push({
      work: `the estimate of a council run's input tokens, on 36 KB of ${kind}`,
      measured: `${figure(run.printed.expectedInputTokens)} (${percent(ratio)})`,
      baseline: `o200k_base: ${figure(counted)}`,
      target: 'within 20%',
      met: Math.abs(ratio - 1) <= 0.2,
    });
  }
  return rows;
}
