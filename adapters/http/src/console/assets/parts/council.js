// @ts-check
// Each seat's vote, with its reasons.
import { h } from '../lib/dom.js';
import { label, sentence } from '../lib/format.js';
import { paragraph } from '../lib/text.js';
import { badge, card, table } from './basics.js';
import { VERDICTS } from './marks.js';

/** @import { Run, Seat } from '../lib/types.js' */

/** @param {string} kind @param {string} name @param {string[]} items */
const points = (kind, name, items = []) =>
  items.map((item) => h('div', { class: `point ${kind}` }, h('b', {}, name), paragraph(item)));

/** @param {Seat} seat */
const row = (seat) => [
  h('span', { title: seat.agent }, label(seat.role)),
  [badge(VERDICTS[seat.verdict].tone, seat.vote ?? 'Unreadable'), seat.risk && h('small', {}, `${seat.risk} risk`)],
  [
    seat.unreadable && h('p', {}, `${sentence(seat.unreadable)} It counts as Stop.`),
    seat.rationale && paragraph(seat.rationale),
    ...points('bad', 'Blocking', seat.blockingIssues),
    ...points('warn', 'Condition', seat.conditions),
    ...points('plain', 'Follow-up', seat.followUps),
    ...points('warn', 'Voted without', seat.gaps),
  ],
];

/** Nothing until the council has voted. @param {Run} run */
export const council = ({ council: seats }) =>
  seats.length > 0 && card('Council', table('seats', ['Seat', 'Vote', 'Reasons and conditions'], seats.map(row)));
