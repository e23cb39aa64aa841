// @ts-check
// The small pieces that every view shares.
import { h, svg } from '../lib/dom.js';
import { fromNow, moment, sentence } from '../lib/format.js';
import { phrase, withCode } from '../lib/text.js';

/**
 * @import { Child } from '../lib/dom.js'
 * @import { Unreadable } from '../lib/types.js'
 * @typedef {'good' | 'warn' | 'bad' | 'info' | 'plain'} Tone
 */

/** @param {Tone} tone @param {string} text */
export const badge = (tone, text) => h('span', { class: `badge ${tone}` }, text);

/** @param {string} title @param {Child} [note] @param {Child} [controls] */
export const pageHeader = (title, note, controls) =>
  h('header', { class: 'spread' }, h('div', {}, h('h1', {}, title), note && h('p', { class: 'note' }, note)), controls);

/** @param {string} at */
export const when = (at) => h('time', { datetime: at, title: moment(at) }, fromNow(at));

/** @param {string} title @param {Child[]} body */
export const card = (title, ...body) =>
  h('section', { class: 'card', 'aria-label': title, tabindex: -1 }, h('h2', {}, title), ...body);

/** @param {Tone} tone @param {Child} lead @param {Child[]} more */
export const notice = (tone, lead, ...more) => h('p', { class: `notice ${tone}` }, h('strong', {}, lead), ' ', ...more);

/** @param {unknown} error @param {string} [lead] */
export const failure = (error, lead) =>
  h('p', { class: 'notice bad' }, lead && [h('strong', {}, lead), ' '], withCode(/** @type {Error} */ (error).message));

/** The records that a list has had to do without. @param {Unreadable[]} [records] */
export const leftOut = (records = []) =>
  records.map(({ message }) => notice('bad', 'Left out.', withCode(sentence(message))));

/** @param {string} title @param {Child[]} advice */
export const empty = (title, ...advice) => h('div', { class: 'card empty' }, h('h2', {}, title), h('p', {}, ...advice));

/** @param {string[]} items */
export const bullets = (items) =>
  h(
    'ul',
    { class: 'bullets' },
    items.map((item) => h('li', {}, phrase(item))),
  );

/** @param {[name: string, value: string, note: string][]} figures */
export const stats = (figures) =>
  h(
    'dl',
    { class: 'stats' },
    figures.map(([name, value, note]) => h('div', {}, h('dt', {}, name), h('dd', {}, h('b', {}, value), note))),
  );

/**
 * A table whose rows stack on a phone. A row's first cell heads it.
 * @param {string} kind @param {string[]} columns @param {Child[][]} rows
 */
export function table(kind, columns, rows) {
  /** @param {Child} content @param {number} index */
  const cell = (content, index) => (index ? h('td', {}, content) : h('th', { scope: 'row' }, content));
  return h(
    'table',
    { class: `rows ${kind}` },
    h(
      'thead',
      {},
      h(
        'tr',
        {},
        columns.map((name) => h('th', { scope: 'col' }, name)),
      ),
    ),
    h(
      'tbody',
      {},
      rows.map((row) => h('tr', {}, row.map(cell))),
    ),
  );
}

/** A bar of parts laid end to end. The figures must also be given as text. @param {number} whole @param {Record<string, number>} parts */
export function meter(whole, parts) {
  let start = 0;
  const rects = Object.entries(parts).map(([kind, amount]) => {
    const width = amount > 0 ? Math.min(Math.max((amount / whole) * 100, 1), 100) : 0;
    const x = Math.min(start, 100 - width);
    start = x + width;
    return svg('rect', { class: kind, x: `${x}%`, width: `${width}%`, height: '100%' });
  });
  return svg('svg', { class: 'meter', 'aria-hidden': 'true' }, rects);
}
