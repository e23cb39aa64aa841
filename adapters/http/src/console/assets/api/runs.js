// @ts-check
// Runs and their conditions: the tenant's for a reader or an operator, and their own for anyone else.
import { session } from '../auth/session.js';
import { withQuery } from '../lib/route.js';
import { get, news, post, signedIn, warnOfRepeat } from './client.js';

/**
 * @import { Query } from '../lib/route.js'
 * @import { Condition, Preview, Resolution, ReviewRequest, Run, Summary, Unreadable, Verb } from '../lib/types.js'
 */

const LARGEST_PAGE = 200;
/** So many pages are read at a time, which is the latest 2,000 runs. */
export const PAGES_AT_A_TIME = 10;

const reach = () => (session.me.isReader ? 'admin' : 'me');
/** @param {string} id */
const runPath = (id) => `${reach()}/runs/${encodeURIComponent(id)}`;

/** @param {string} id @param {AbortSignal} [signal] @returns {Promise<Run>} */
export const getRun = (id, signal) => get(`${runPath(id)}?html=true&record=true`, signal);

/**
 * Under a filter the server's pages can be short or empty, so this reads on until it has `wanted` items.
 * @template T
 * @param {'runs' | 'conditions'} list @param {Query} query @param {AbortSignal} signal
 * @param {{ wanted?: number, pageSize?: number, mostPages?: number }} bounds
 * @returns {Promise<{ items: T[], unreadable: Unreadable[], nextCursor?: string, pages: number }>}
 */
async function collect(list, query, signal, { wanted = Infinity, pageSize = LARGEST_PAGE, mostPages = Infinity }) {
  const items = [];
  const unreadable = [];
  let { cursor } = query;
  let pages = 0;
  do {
    const page = await get(withQuery(`${reach()}/${list}`, { ...query, cursor, limit: String(pageSize) }), signal);
    items.push(...page[list]);
    unreadable.push(...(page.unreadable ?? []));
    cursor = page.nextCursor;
    pages += 1;
  } while (cursor && items.length < wanted && pages < mostPages);
  return { items, unreadable, nextCursor: cursor, pages };
}

/**
 * Newest first.
 * @param {Query} query @param {number} wanted @param {AbortSignal} signal
 * @returns {ReturnType<typeof collect<Summary>>}
 */
export function getRuns(query, wanted, signal) {
  const { outcome, cursor, from, to, ...unindexed } = query;
  const isSparse = !session.me.isReader || Object.values(unindexed).some(Boolean);
  return collect('runs', query, signal, {
    wanted,
    pageSize: isSparse ? undefined : wanted,
    mostPages: PAGES_AT_A_TIME,
  });
}

/** Every held run, oldest first. @param {AbortSignal} signal */
export async function getHeldRuns(signal) {
  /** @type {{ items: Summary[], unreadable: Unreadable[] }} */
  const { items, unreadable } = await collect('runs', { outcome: 'held' }, signal, {});
  news.dispatchEvent(new CustomEvent('held', { detail: items.length }));
  return { runs: items.reverse(), unreadable };
}

/**
 * @param {string} status @param {number} mostPages @param {AbortSignal} signal
 * @returns {ReturnType<typeof collect<Condition>>}
 */
export const getConditions = (status, mostPages, signal) => collect('conditions', { status }, signal, { mostPages });

/**
 * A decision names the hold that was on the screen, so it cannot apply to terms that nobody read.
 * @param {Verb} verb @param {Run} run @param {string} comment
 * @returns {Promise<{ approver?: string, comment?: string }>} Of a decision, the one that stands.
 */
export async function command(verb, run, comment) {
  const headers = verb === 'approve' || verb === 'reject' ? { 'if-match': `"${run.hold}"` } : undefined;
  const path = `${session.me.isOperator ? 'admin' : 'me'}/${verb}`;
  const answer = await post(path, { runId: run.runId, comment }, { headers });
  news.dispatchEvent(new Event('changed'));
  return answer;
}

/** @param {string} runId @param {string} id @param {Resolution} status @param {string} comment @returns {Promise<Condition>} */
export const closeCondition = (runId, id, status, comment) => post('admin/conditions', { runId, id, status, comment });

/** @param {string} id @param {string} format */
export async function getExport(id, format) {
  const response = await signedIn(withQuery(`${runPath(id)}/export`, { format }));
  const name = response.headers.get('content-disposition')?.match(/filename="(.+)"/)?.[1] ?? 'decision';
  return { name, content: await response.blob() };
}

/** It stores nothing and calls no model. @param {ReviewRequest} request @returns {Promise<Preview>} */
export const previewReview = (request) => post('me/reviews', { ...request, dryRun: true });

/** @param {ReviewRequest} request @returns {Promise<Summary>} */
export const askForReview = (request) => post('me/reviews', request).catch(warnOfRepeat('Look among your runs'));
