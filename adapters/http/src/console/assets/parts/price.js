// @ts-check
// What a run is expected to cost, what it can cost, and where it would be stopped.
import { h } from '../lib/dom.js';
import { usd } from '../lib/format.js';
import { withCode } from '../lib/text.js';
import { notice } from './basics.js';

/** @param {string} name @param {number | undefined} amount */
const figure = (name, amount) => amount !== undefined && h('div', {}, h('dt', {}, name), h('dd', {}, usd(amount)));

/** @param {{ expectedUsd?: number, worstCaseUsd?: number }} forecast @param {number} ceiling */
export const price = ({ expectedUsd, worstCaseUsd }, ceiling) =>
  h(
    'dl',
    { class: 'price' },
    figure('Expected', expectedUsd),
    figure('Worst case', worstCaseUsd),
    figure('Run ceiling', ceiling),
  );

/** @param {string[]} [warnings] */
export const limitWarning = (warnings = []) =>
  warnings.length > 0 && notice('warn', 'A limit may stop this run.', withCode(warnings.join(' ')));
