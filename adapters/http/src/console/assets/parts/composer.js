// @ts-check
// Where a person writes to a room, or answers one of its messages.
import { USER, postMessage } from '../api/rooms.js';
import { session } from '../auth/session.js';
import { button, h, patch } from '../lib/dom.js';
import { attempt, drafted, field, fill, onSubmit, textarea } from './forms.js';
import { gist } from './message.js';

/** @import { Message } from '../lib/types.js' */

/** A reply to a reply reaches its author only by a mention. @param {Message} answered */
const toReach = ({ sender, reply_to, visibility }) =>
  reply_to && sender !== USER && visibility !== 'lead' ? [sender] : undefined;

/** @param {string} teamId @param {() => void} onPosted */
export function composer(teamId, onPosted) {
  /** @type {Message | undefined} */
  let answered;
  let key = '';
  // It stays the same while the message does, so that sending again after a lost answer posts once.
  const renewKey = () => (key = crypto.getRandomValues(new Uint32Array(4)).join('-'));
  const body = drafted(`room:${teamId}`, textarea({ required: true }));
  const [problem, quoted] = [h('div', { role: 'alert' }), h('span', { class: 'note' })];
  const replying = h(
    'p',
    { class: 'spread quotation' },
    quoted,
    button('Cancel reply', () => replyTo(), { class: 'small quiet' }),
  );
  const hint = h('span', { class: 'note' }, 'You write as user. A mention, such as @lead or @all, assigns work.');
  const element = h(
    'form',
    { class: 'stack composer' },
    replying,
    field('Message', body),
    problem,
    h('p', { class: 'spread' }, hint, h('button', { class: 'primary' }, 'Send')),
  );

  /** @param {Message} [message] */
  function replyTo(message) {
    answered = message;
    session.keepDraft(`reply:${teamId}`, message ? JSON.stringify(message) : '');
    renewKey();
    patch(quoted, message && ['Replying to ', gist(message)]);
    replying.hidden = !message;
    body.focus();
  }

  body.addEventListener('input', renewKey);
  body.addEventListener('keydown', (event) => {
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) element.requestSubmit();
  });
  onSubmit(element, () =>
    attempt(element, problem, async () => {
      const sent = body.value;
      await postMessage(teamId, { body: sent, replyTo: answered?.id, mentions: answered && toReach(answered), key });
      if (body.value === sent) fill(body, '');
      replyTo();
      onPosted();
    }),
  );
  replyTo(JSON.parse(session.draft(`reply:${teamId}`) || 'null') ?? undefined);
  return { element, replyTo };
}
