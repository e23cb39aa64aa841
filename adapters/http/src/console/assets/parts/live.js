// @ts-check
import { ApiError } from '../api/client.js';
import { h, link, patch } from '../lib/dom.js';
import { poll } from '../lib/poll.js';
import { withCode } from '../lib/text.js';
import { failure, notice } from './basics.js';

/**
 * Keeps a view fresh with `load` (see `poll`). `status` says when it is loading or failing; what is already on the
 * page stays there meanwhile.
 * @param {AbortSignal} signal @param {() => Promise<number | undefined>} load
 */
export function live(signal, load) {
  const status = h('div', { class: 'status', role: 'status' }, h('p', { class: 'loading' }, 'Loading…'));
  const refresh = poll(signal, async () => {
    try {
      const wait = await load();
      patch(status);
      return wait;
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      const code = error instanceof ApiError ? error.status : undefined;
      if (code === 404) {
        patch(
          status,
          notice('bad', 'Nothing is at this address.', withCode(message), ' ', link('#/', 'Go to the first page')),
        );
        return undefined;
      }
      if (code === 400 || code === 403) {
        patch(status, failure(error));
        return undefined;
      }
      patch(status, notice('warn', withCode(message), 'This page may be out of date. It keeps trying by itself.'));
      throw error;
    }
  });
  return { status, refresh };
}
