// @ts-check
// A month's spend, drawn. Positions are percentages, so the charts fit any width while their text keeps its size.
import { h, svg } from '../lib/dom.js';
import { usd } from '../lib/format.js';

/** @import { Spend } from '../lib/types.js' */

/** Each day of the month with its cost, and whether it has begun. Days are UTC, as in the ledger. @param {Spend} spend */
function daysOf({ month, byDay }) {
  const [year, number] = month.split('-').map(Number);
  return Array.from({ length: new Date(Date.UTC(year, number, 0)).getUTCDate() }, (_, index) => {
    const date = `${month}-${String(index + 1).padStart(2, '0')}`;
    return { date, cost: byDay[date] ?? 0, hasBegun: date in byDay || Date.parse(date) <= Date.now() };
  });
}

/** @param {number} y @param {string} text @param {string} kind */
const rule = (y, text, kind = 'grid') => [
  svg('line', { class: kind, x1: 0, x2: '100%', y1: `${y}%`, y2: `${y}%` }),
  svg('text', { x: -8, y: `${y}%`, dy: 4, 'text-anchor': 'end' }, text.replace(/\.00$/, '')),
];

/** @param {string} kind @param {string} description @param {number} days @param {import('../lib/dom.js').Child[]} marks */
function chart(kind, description, days, ...marks) {
  const ticks = [1, 5, 10, 15, 20, 25, days].map((day) =>
    svg('text', { x: `${((day - 0.5) / days) * 100}%`, y: '100%', dy: 18, 'text-anchor': 'middle' }, String(day)),
  );
  return h('div', { class: `chart ${kind}` }, svg('svg', { role: 'img', 'aria-label': description }, ...marks, ticks));
}

/** The running total, under a line for the cap. @param {Spend} spend */
export function totalChart(spend) {
  const days = daysOf(spend);
  const top = Math.max(spend.ceilingUsd, spend.spentUsd) || 1;
  const cap = 100 - (spend.ceilingUsd / top) * 100;
  let total = 0;
  const points = days
    .filter((day) => day.hasBegun)
    .map(({ cost }, index) => `${index + 1},${100 - ((total += cost) / top) * 100}`);
  return chart(
    'total',
    `${usd(spend.spentUsd)} spent against a cap of ${usd(spend.ceilingUsd)}`,
    days.length,
    rule(100, usd(0)),
    rule((100 + cap) / 2, usd(spend.ceilingUsd / 2)),
    rule(cap, usd(spend.ceilingUsd), 'cap'),
    svg('text', { x: '100%', y: `${cap}%`, dy: 16, 'text-anchor': 'end' }, 'Monthly cap'),
    svg(
      'svg',
      { viewBox: `0 0 ${days.length} 100`, preserveAspectRatio: 'none' },
      svg('polygon', { points: `0,100 ${points.join(' ')} ${points.length},100` }),
      svg('polyline', { points: `0,100 ${points.join(' ')}` }),
    ),
  );
}

/** A bar for each day, on a scale of their own: beside the cap most days would vanish. @param {Spend} spend */
export function dayChart(spend) {
  const days = daysOf(spend);
  const [top, slot] = [Math.max(...days.map((day) => day.cost)) || 1, 100 / days.length];
  const bars = days.map(({ date, cost }, index) => {
    const height = cost > 0 ? Math.max((cost / top) * 100, 1.5) : 0;
    const place = {
      x: `${(index + 0.15) * slot}%`,
      y: `${100 - height}%`,
      width: `${slot * 0.7}%`,
      height: `${height}%`,
      rx: 2,
    };
    return svg('rect', place, svg('title', {}, `${date}: ${usd(cost)}`));
  });
  return chart('days', `Spend by day, at most ${usd(top)}`, days.length, rule(0, usd(top)), rule(100, usd(0)), bars);
}
