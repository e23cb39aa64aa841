// @ts-check
// Team rooms, through the tools that agents use. A person reads and posts as `user`.
import { ApiError, post } from './client.js';

/** @import { Message, Team } from '../lib/types.js' */

export const USER = 'user';

/** @param {string} name @param {object} input @param {AbortSignal} [signal] */
async function call(name, input, signal) {
  const request = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name, arguments: input } };
  const { result, error } = await post('mcp', request, { headers: { accept: 'application/json' }, signal });
  if (result && !result.isError) return result.structuredContent;
  const { code, message } = error ?? result.structuredContent.error;
  throw new ApiError(code === 'team_not_found' ? 404 : 409, code, message);
}

/**
 * @param {AbortSignal} signal
 * @returns {Promise<{ teams: Team[], unreadable?: import('../lib/types.js').Unreadable[] }>}
 */
export const getTeams = (signal) => call('team_list', { include_disbanded: true }, signal);

/** @param {string} id @param {AbortSignal} signal @returns {Promise<Team>} */
export const getTeam = async (id, signal) => (await call('team_get', { team_id: id }, signal)).team;

/**
 * The newest, or those `after` a message's `seq`.
 * @param {string} id @param {number | undefined} after @param {number} limit @param {AbortSignal} signal
 * @returns {Promise<{ messages: Message[], has_more: boolean, last_seq: number }>}
 */
export const getMessages = (id, after, limit, signal) =>
  call('room_read_messages', { team_id: id, agent_id: USER, after_seq: after, limit }, signal);

/**
 * Sending it again under the same `key` posts nothing new.
 * @param {string} id @param {{ body: string, replyTo?: string, mentions?: string[], key: string }} message @returns {Promise<Message>}
 */
export async function postMessage(id, { body, replyTo, mentions, key }) {
  const input = { team_id: id, sender: USER, body, reply_to: replyTo, mentions, idempotency_key: key };
  return (await call('room_post_message', input)).message;
}
