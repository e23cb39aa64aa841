// @ts-check
// Who asked for what.
import { directed } from '../lib/direction.js';
import { h } from '../lib/dom.js';
import { nameOf } from '../lib/format.js';
import { isolated } from '../lib/text.js';
import { when } from './basics.js';

/** @import { Run, Summary } from '../lib/types.js' */

/** @param {Summary & Partial<Run>} run */
export function byline(run) {
  const options = Object.entries(run.options ?? {}).filter(([, value]) => value);
  return h(
    'p',
    { class: 'byline' },
    h(
      'span',
      {},
      'Asked by ',
      h('b', { title: run.requester.subject }, isolated(nameOf(run.requester))),
      ' ',
      when(run.createdAt),
    ),
    h('span', { class: 'tag' }, run.tool),
    options.map(([name, value]) =>
      h('span', { class: 'tag' }, value === true ? name : [`${name}: `, isolated(String(value))]),
    ),
    run.performer === 'host' && h('span', { class: 'tag' }, "caller's own model"),
  );
}

/** Whether the title leaves out any of what the caller sent. @param {Run} run */
export const saysMore = (run) =>
  run.request.trim() !== run.title || Boolean(run.context || run.subjectText || run.recalled);

/** A long text scrolls in its box, which takes focus so that a keyboard can scroll it. @param {string} text */
const verbatim = (text) => h('p', { class: 'verbatim written', dir: 'auto', tabindex: 0 }, directed(text));

/** @param {string} name @param {string | undefined} text */
const attachment = (name, text) =>
  text && h('details', {}, h('summary', {}, `${name}, ${text.length.toLocaleString('en')} characters`), verbatim(text));

/** A review that was asked for with no words has these. @param {Run} run */
const isImplied = ({ request, record }) =>
  request === record.title.replace(/^Review of /, 'Review ') && request !== record.title;

/** The caller's words in full, exactly as sent. @param {Run} run */
export const requestText = (run) => [
  !isImplied(run) && verbatim(run.request),
  attachment('Subject', run.subjectText),
  attachment('Context', run.context),
  attachment('Project memory', run.recalled),
];
