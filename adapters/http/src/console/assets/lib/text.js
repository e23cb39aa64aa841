// @ts-check
// What people and models wrote. Each text keeps its own direction, whatever stands around it.
import { directed } from './direction.js';
import { h } from './dom.js';

const CODE = /```(?:\w*\n)?([^]*?)```\n?|``(.+?)``|`([^`\n]+)`/g;

/** `text`, with what is between backticks set as code. @param {string} text */
export function withCode(text) {
  const pieces = [];
  let end = 0;
  for (const { 0: whole, 1: block, 2: double, 3: single, index } of text.matchAll(CODE)) {
    // With a direction of its own, code does not decide that of its sentence.
    pieces.push(text.slice(end, index), h('code', { dir: 'auto', class: block && 'block' }, block ?? double ?? single));
    end = index + whole.length;
  }
  return [...pieces, text.slice(end)];
}

/** A name or a title, within a line of the console's own words. @param {string} text */
export const isolated = (text) => h('bdi', {}, directed(text));

/** The same, for a sentence that may name code. @param {string} text */
export const phrase = (text) => h('bdi', {}, directed(...withCode(text)));

/** @param {string} text @param {string} [kind] */
export const paragraph = (text, kind = '') =>
  h('p', { class: `written ${kind}`, dir: 'auto' }, directed(...withCode(text)));

/** @param {'h1' | 'h3'} tag @param {string} text */
export const headline = (tag, text) => h(tag, { dir: 'auto' }, directed(...withCode(text)));
