// @ts-check
import { h } from '../lib/dom.js';
import { root } from '../lib/route.js';
import { withCode } from '../lib/text.js';

/**
 * A page that says one thing, and offers a way on.
 * @param {string} title @param {string} text @param {import('../lib/dom.js').Child[]} more
 * @returns {import('../lib/types.js').View}
 */
export const messageView = (title, text, ...more) => ({
  title,
  element: h(
    'div',
    { class: 'card message' },
    h('img', { src: `${root}console/icon.svg`, alt: '', width: 44, height: 44 }),
    h('h1', {}, title),
    h('p', {}, withCode(text)),
    ...more,
  ),
});
