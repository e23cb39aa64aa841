// @ts-check
// Requests to the server. The token travels in a header, never in a cookie, so no other site can act with it.
import { session } from '../auth/session.js';
import { sentence } from '../lib/format.js';
import { root } from '../lib/route.js';

/** @import { Config, Me } from '../lib/types.js' */

const TIMEOUT_MS = 30_000;

/** Tells of `refused` (the token is no good), `changed` (a command was sent) and `held` (how many runs wait). */
export const news = new EventTarget();

export class ApiError extends Error {
  /** @param {number} status Zero if no answer came. @param {string} code @param {string} message */
  constructor(status, code, message) {
    super(sentence(message));
    this.status = status;
    this.code = code;
  }
}

/** @param {Response} response */
const unreadable = ({ status }) => `the server's answer (HTTP ${status}) could not be read`;

/** @param {string} path @param {RequestInit} init */
async function send(path, init) {
  const signal = AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(init.signal ? [init.signal] : [])]);
  const response = await fetch(root + path, { ...init, signal }).catch(() => undefined);
  init.signal?.throwIfAborted();
  if (!response) throw new ApiError(0, 'unreachable', 'the server did not answer');
  if (response.ok) return response;
  const body = await response.json().catch(() => undefined);
  throw new ApiError(response.status, body?.error, body?.message ?? unreadable(response));
}

/** @param {Response} response @param {AbortSignal | null} [signal] */
async function json(response, signal) {
  const body = await response.json().catch(() => undefined);
  signal?.throwIfAborted();
  if (!body) throw new ApiError(response.status, 'unreadable', unreadable(response));
  return body;
}

/** @param {string} path @param {RequestInit} [init] */
export async function signedIn(path, init = {}) {
  const { token } = session;
  try {
    return await send(path, { ...init, headers: { ...init.headers, authorization: `Bearer ${token}` } });
  } catch (error) {
    const isRefusal = error instanceof ApiError && (error.status === 401 || error.code === 'tenant_not_allowed');
    if (isRefusal && token === session.token) news.dispatchEvent(new CustomEvent('refused', { detail: error }));
    throw error;
  }
}

/** @param {string} path @param {AbortSignal} [signal] */
export const get = async (path, signal) => json(await signedIn(path, { signal }), signal);

/** @param {string} path @param {object} body @param {{ headers?: Record<string, string>, signal?: AbortSignal }} more */
export async function post(path, body, { headers, signal } = {}) {
  const init = { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, signal };
  return json(await signedIn(path, { ...init, body: JSON.stringify(body) }), signal);
}

/** For a request that makes a second of something if it is sent again. @param {string} advice */
export const warnOfRepeat = (advice) => (/** @type {unknown} */ error) => {
  const isInDoubt = error instanceof ApiError && (error.status < 400 || (error.status >= 500 && error.status !== 503));
  throw isInDoubt
    ? new Error(`${error.message} It may have gone through all the same. ${advice} before you try again.`)
    : error;
};

/** @returns {Promise<Config>} */
export const getConfig = async () => json(await send('console/config.json', {}));

/** @param {AbortSignal} signal @returns {Promise<Me>} */
export const getMe = (signal) => get('me', signal);
