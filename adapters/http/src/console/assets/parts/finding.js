// @ts-check
// One finding of a review, with all that a reader needs to check it.
import { directed } from '../lib/direction.js';
import { h } from '../lib/dom.js';
import { label } from '../lib/format.js';
import { headline, isolated, paragraph } from '../lib/text.js';
import { closingButtons } from './closing.js';
import { severityBadge, toneOf } from './marks.js';

/**
 * @import { Child } from '../lib/dom.js'
 * @import { Finding, Grounds, Line, Run } from '../lib/types.js'
 */

const RULINGS = {
  upheld: 'Upheld it.',
  refuted: 'Refuted it, with a quote that was found.',
  unproven: 'Disputed it, but with no quote that could be found, which counts as upholding it.',
  duplicate: 'Took it for a repeat of another finding.',
  silent: 'Gave no ruling on it.',
};
/** A place in a file whose name has an ending, and not one of a document. */
const CODE_FILE = /\.(?!(md|markdown|txt|rst|adoc|docx|pdf)\b)[a-z]+:\d/i;
const SIGNS = { added: '+', removed: '−' };

/** @param {Line} line @param {boolean} isProse Code keeps the order that an editor gives it. */
function words({ before, quoted, after }, isProse) {
  const mark = quoted && h('mark', {}, isProse ? directed(quoted) : quoted);
  return isProse ? directed(before, mark, after) : [before, mark, after];
}

/** @param {Line} line @param {boolean} isProse */
const row = ({ number, change, ...text }, isProse) =>
  h(
    'div',
    { class: 'line', 'data-change': change },
    h('span', { class: 'number' }, number !== undefined && String(number)),
    h('span', { class: 'sign', role: change && 'img', 'aria-label': change }, change && SIGNS[change]),
    h('span', { class: 'text', dir: 'auto' }, words(text, isProse)),
  );

/** @param {string | undefined} place @param {Line[]} lines */
const passage = (place, lines) =>
  h(
    'figure',
    { class: 'passage' },
    h('figcaption', {}, isolated(place ?? '')),
    lines.map((line) => row(line, !CODE_FILE.test(place ?? ''))),
  );

/** What code made of its quote, unless it found it. @param {Finding} finding @param {Grounds} grounds */
function unquoted({ check, status, severity, raisedAs, earlierQuote }, { place }) {
  const where = place && [' in ', h('code', { dir: 'auto' }, place)];
  if (earlierQuote) {
    const then = earlierQuote.split('\n').map((after) => ({ before: '', quoted: '', after }));
    return passage(`What it quoted in ${place ?? 'the subject'}, which is no longer found`, then);
  }
  if (check === 'omission')
    return h('p', { class: 'note' }, 'It is about something missing', where, ', so it quotes nothing.');
  return (
    status !== 'fixed' &&
    h(
      'p',
      { class: 'notice warn' },
      h('strong', {}, 'Quote not found.'),
      ' The words that it cites are not',
      where ?? ' in the subject',
      severity === raisedAs ? '.' : `, so it counts as a ${severity}.`,
    )
  );
}

/** @param {string} name @param {Child[]} content */
const entry = (name, ...content) => h('div', {}, h('dt', {}, name), h('dd', {}, content));

/** @param {Finding} finding @param {Grounds} grounds @param {boolean} isDecided */
function challenger({ severity, raisedAs, status }, { challenge, evidence }, isDecided) {
  if (!challenge) {
    const wasDue = isDecided && status === 'open' && raisedAs !== 'note';
    return wasDue && entry('Challenger', h('p', {}, 'Did not rule on it in this review.'));
  }
  const isRefuted = challenge.ruling === 'refuted';
  return entry(
    'Challenger',
    h(
      'p',
      {},
      h('b', {}, RULINGS[challenge.ruling]),
      isRefuted && severity !== raisedAs && ` So it counts as a ${severity}.`,
    ),
    challenge.why && paragraph(challenge.why),
    isRefuted && evidence && passage(evidence.place, evidence.lines),
  );
}

/** @param {Finding} finding */
const otherVoices = ({ also = [], title, why, fix }) =>
  also
    .filter((other) => other.title !== title || other.why !== why)
    .map((other) =>
      entry(
        `Also from ${label(other.seat)}`,
        [other.title, other.why, other.fix !== fix && other.fix].map((text) => text && paragraph(text)),
      ),
    );

/** @param {Finding} finding @param {Run} run */
export function findingCard(finding, run) {
  const { id, title, seats, severity, raisedAs, why, fix, standard, standardPath, standardLine } = finding;
  const grounds = run.record.findings[id];
  const { place, lines, challenge, evidence, history } = grounds;
  const isDecided = run.verdict !== undefined;
  const isNew = run.since?.new.includes(id);
  const body = h(
    'div',
    { class: toneOf(finding) },
    h(
      'header',
      {},
      h(
        'p',
        { class: 'byline' },
        severityBadge(finding),
        isNew && h('span', { class: 'tag' }, 'new'),
        h(
          'span',
          {},
          severity === raisedAs ? 'Raised by ' : `Raised as a ${raisedAs} by `,
          isolated(seats.map(label).join(', ')),
        ),
        h('code', { class: 'id' }, id),
      ),
      headline('h3', title),
    ),
    lines.length > 0 ? passage(place, lines) : unquoted(finding, grounds),
    h(
      'dl',
      { class: 'entries' },
      why && entry('Why', paragraph(why)),
      standard &&
        entry('Rule', paragraph(standard, 'quotation'), h('small', {}, isolated(`${standardPath}:${standardLine}`))),
      fix && entry('Fix', paragraph(fix)),
      otherVoices(finding),
      challenger(finding, grounds, isDecided),
      history.map(([name, text]) => entry(name.replace(/:$/, ''), paragraph(text))),
      challenge?.ruling !== 'refuted' && evidence && entry('Evidence', passage(evidence.place, evidence.lines)),
    ),
    isDecided && closingButtons(run, finding),
  );
  return h('article', { class: 'card finding', 'aria-label': title, tabindex: -1 }, body);
}
