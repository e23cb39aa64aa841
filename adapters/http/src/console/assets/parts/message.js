// @ts-check
// One message of a room.
import { USER } from '../api/rooms.js';
import { h } from '../lib/dom.js';
import { isolated, paragraph, phrase } from '../lib/text.js';
import { badge, when } from './basics.js';

/** @import { Message } from '../lib/types.js' */

const GIST_CHARS = 80;

/** @param {Message} message */
export function gist({ sender, subject, body }) {
  const letters = [...(subject ?? body)];
  return [
    isolated(sender),
    ': ',
    phrase(letters.slice(0, GIST_CHARS).join('') + (letters.length > GIST_CHARS ? '…' : '')),
  ];
}

/** @param {Message} message @param {Message | undefined} answered @param {boolean} isOpen */
export function messageItem(message, answered, isOpen) {
  const { id, seq, sender, subject, body, reply_to, mentions, visibility, dropped_for, is_assignment, created_at } =
    message;
  const reply = { type: 'button', class: 'small quiet', 'data-action': 'reply', 'data-id': id };
  return h(
    'li',
    { 'data-own': sender === USER },
    h(
      'p',
      { class: 'byline' },
      h('b', {}, isolated(sender)),
      when(created_at),
      mentions.includes(USER) && badge('warn', 'For you'),
      is_assignment && h('span', { class: 'tag' }, 'assignment'),
      visibility !== 'team' && h('span', { class: 'tag' }, 'not shown to all'),
      isOpen && h('button', { ...reply, 'aria-label': `Reply to message ${seq}, from ${sender}` }, 'Reply'),
    ),
    reply_to && h('p', { class: 'note quotation' }, answered ? gist(answered) : 'An earlier message'),
    subject && paragraph(subject, 'lead'),
    paragraph(body),
    dropped_for.length > 0 &&
      h(
        'p',
        { class: 'note' },
        'Not delivered to ',
        isolated(dropped_for.map(({ recipient }) => recipient).join(', ')),
        ': the team has no such member.',
      ),
  );
}
