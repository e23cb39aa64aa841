// @ts-check
// Who did what to a run, and when.
import { h } from '../lib/dom.js';
import { capital, moment, usd } from '../lib/format.js';
import { isolated, paragraph } from '../lib/text.js';
import { card, leftOut } from './basics.js';
import { VERDICTS } from './marks.js';

/** @param {import('../lib/types.js').AuditEvent} event */
const entry = ({ action, by, byName, at, comment, worstCaseUsd, expectedUsd, verdict, conditions }) =>
  h(
    'li',
    {},
    h(
      'p',
      { class: 'spread' },
      h(
        'span',
        {},
        h('b', {}, capital(action)),
        verdict && ` ${VERDICTS[verdict].name}`,
        action === 'held' && by !== 'system' ? ' for ' : ' by ',
        h('span', { title: by }, isolated(byName ?? by)),
        ['held', 'approved'].includes(action) && worstCaseUsd !== undefined && `, at up to ${usd(worstCaseUsd)}`,
        expectedUsd !== undefined && ` (expected ${usd(expectedUsd)})`,
      ),
      h('time', { class: 'note', datetime: at }, moment(at)),
    ),
    conditions && h('p', { class: 'note' }, conditions.join(', ')),
    comment && paragraph(comment, 'comment'),
  );

/** @param {import('../lib/types.js').Run} run */
export const auditTrail = (run) =>
  card(
    'Audit trail',
    leftOut(run.unreadable),
    run.audit.length > 0 || run.unreadable
      ? h('ol', { class: 'audit' }, run.audit.map(entry))
      : h('p', { class: 'note' }, 'This run needed no approval, and nobody has stepped in.'),
    h('p', { class: 'note' }, 'Run ', h('code', {}, run.runId)),
  );
