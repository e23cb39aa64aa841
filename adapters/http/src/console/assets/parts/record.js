// @ts-check
// What vouches for a decision: what was read, who judged and whether it is signed; and its exports.
import { getExport } from '../api/runs.js';
import { h, onAction, patch } from '../lib/dom.js';
import { download } from '../lib/download.js';
import { counted, sentence } from '../lib/format.js';
import { isolated, withCode } from '../lib/text.js';
import { badge, card } from './basics.js';
import { attempt } from './forms.js';

/**
 * @import { Run, Signature, Skipped } from '../lib/types.js'
 * @import { Tone } from './basics.js'
 */

const FEW_FILES = 5;
const LONG_DIGEST = /(sha256:[\da-f]{12})[\da-f]+/;
/** The page says these elsewhere. */
const SHOWN_ELSEWHERE = ['Requested', 'Project', 'Cost', 'Signature', 'Run'];

/** @type {Record<Signature['status'], [Tone, string]>} */
const SIGNATURES = {
  valid: ['good', 'Signed'],
  unchecked: ['warn', 'Signature not checked'],
  differs: ['bad', 'Altered'],
  none: ['warn', 'Not signed'],
};

const FORMATS = {
  markdown: 'Markdown',
  html: 'HTML',
  json: 'JSON',
  sarif: 'SARIF',
  pptx: 'PowerPoint',
  csv: 'Jira CSV',
  'azure-csv': 'Azure Boards CSV',
  attestation: 'Attestation',
};

/** @param {string} what @param {(string | Skipped)[]} files */
export function fileList(what, files = []) {
  if (files.length === 0) return undefined;
  const items = files.map((file) =>
    typeof file === 'string' ? h('li', {}, isolated(file)) : h('li', {}, isolated(file.path), h('small', {}, file.why)),
  );
  return h(
    'details',
    { open: files.length <= FEW_FILES },
    h('summary', {}, `${counted(files.length, 'file')} ${what}`),
    h('ul', { class: 'files', tabindex: files.length > FEW_FILES ? 0 : undefined }, items),
  );
}

/** @param {Run} run */
export const coverage = ({ coverage: files }) =>
  files &&
  card(
    'Coverage',
    fileList('not read', files.unread),
    fileList('read', files.read),
    fileList('skipped', files.skipped),
  );

/** @param {Run} run */
function signature({ signature: found, verdict }) {
  if (found)
    return [
      h('p', {}, badge(...SIGNATURES[found.status])),
      h(
        'p',
        { class: 'note' },
        withCode(found.status === 'none' ? 'It was finished with no key, or was too large.' : sentence(found.message)),
      ),
    ];
  return (
    verdict && [h('p', {}, badge('plain', 'Not signed')), h('p', { class: 'note' }, 'This server has no signing key.')]
  );
}

/** @param {Run} run */
function exportButtons(run) {
  const isSigned = run.signature !== undefined && run.signature.status !== 'none';
  return Object.entries(FORMATS)
    .filter(([format]) => format !== 'attestation' || isSigned)
    .map(([format, name]) => h('button', { type: 'button', class: 'small', 'data-action': format }, name));
}

/** @param {string} runId */
export function recordCard(runId) {
  const [body, problem] = [h('div', { class: 'record' }), h('div', { role: 'alert' })];
  const element = card('Record', body, problem);
  onAction(body, ({ action }) =>
    attempt(element, problem, async () => {
      const { name, content } = await getExport(runId, action);
      download(name, content);
    }),
  );

  /** @param {Run} run */
  function update(run) {
    const facts = run.record.facts.filter(([name]) => !SHOWN_ELSEWHERE.includes(name));
    patch(
      body,
      signature(run),
      h(
        'dl',
        { class: 'facts' },
        facts.map(([name, text]) =>
          h('div', {}, h('dt', {}, name), h('dd', { title: text }, isolated(text.replace(LONG_DIGEST, '$1…')))),
        ),
      ),
      h('h3', { class: 'label' }, 'Download'),
      h('div', { class: 'exports' }, exportButtons(run)),
    );
    element.hidden = ['held', 'running', 'paused'].includes(run.outcome);
  }
  return { element, update };
}
