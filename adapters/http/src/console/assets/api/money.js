// @ts-check
// Spend, standing approvals and budgets, which are for operators.
import { withQuery } from '../lib/route.js';
import { get, post, warnOfRepeat } from './client.js';

/** @import { Budget, Holder, Spend, Standing } from '../lib/types.js' */

/** @param {AbortSignal} signal @param {string} [month] @returns {Promise<Spend>} */
export const getSpend = (signal, month) => get(withQuery('admin/spend', { month }), signal);

/** @param {AbortSignal} signal @returns {Promise<Standing[]>} */
export const getStanding = async (signal) => (await get('admin/standing', signal)).standing;

/** @param {Holder & { maxRunUsd: string, totalUsd: string, expiresAt: string, comment: string }} terms */
export const grantStanding = (terms) => post('admin/standing', terms).catch(warnOfRepeat('Look at the list'));

/** @param {string} id @param {string} comment */
export const revokeStanding = (id, comment) => post('admin/standing/revoke', { id, comment });

/** @param {AbortSignal} signal @returns {Promise<Budget[]>} */
export const getBudgets = async (signal) => (await get('admin/budgets', signal)).budgets;

/** @param {Holder & { monthUsd: string, comment: string }} terms */
export const setBudget = (terms) => post('admin/budgets', terms);

/** @param {Holder} holder @param {string} comment */
export const revokeBudget = ({ group, subject }, comment) => post('admin/budgets/revoke', { group, subject, comment });
