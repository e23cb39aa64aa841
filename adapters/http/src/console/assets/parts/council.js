// @ts-check
// The council's verdict, over each seat's vote.
import { h } from '../lib/dom.js';
import { label, sentence } from '../lib/format.js';
import { VERDICTS, badge, card, table } from './basics.js';

/** @import { Run, Seat } from '../lib/types.js' */

const MEANINGS = {
  Go: 'No seat blocks the plan or sets a condition.',
  'Go-With-Conditions': 'The plan may go ahead once the conditions below are met.',
  Stop: 'A seat blocked the plan, saw a high risk or gave no readable ballot.',
};

/** @param {string} kind @param {string} name @param {string[]} items */
const points = (kind, name, items = []) =>
  items.map((item) => h('p', { class: `point ${kind}` }, h('b', {}, name), ' ', item));

/** @param {Seat} seat */
const row = (seat) => [
  h('span', { title: seat.agent }, label(seat.role)),
  [badge(VERDICTS[seat.verdict].tone, seat.vote ?? 'Unreadable'), seat.risk && h('small', {}, `${seat.risk} risk`)],
  [
    seat.unreadable && h('p', {}, `${sentence(seat.unreadable)} It counts as Stop.`),
    seat.rationale && h('p', {}, seat.rationale),
    ...points('bad', 'Blocking', seat.blockingIssues),
    ...points('warn', 'Condition', seat.conditions),
    ...points('plain', 'Follow-up', seat.followUps),
    ...points('warn', 'Voted without', seat.gaps),
  ],
];

/** Nothing until the council has voted. @param {Run} run */
export function council({ verdict, council: seats }) {
  if (seats.length === 0) return undefined;
  return card(
    'Council',
    verdict &&
      h(
        'p',
        { class: `verdict ${VERDICTS[verdict].tone}` },
        h('strong', {}, VERDICTS[verdict].name),
        ' ',
        MEANINGS[verdict],
      ),
    table('seats', ['Seat', 'Vote', 'Reasons and conditions'], seats.map(row)),
  );
}
