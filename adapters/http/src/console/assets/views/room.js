// @ts-check
// One team's room, followed as it goes on.
import { USER, getMessages, getTeam, postMessage } from '../api/rooms.js';
import { button, h, onAction, patch } from '../lib/dom.js';
import { headline, isolated, paragraph, phrase } from '../lib/text.js';
import { badge, card, notice, when } from '../parts/basics.js';
import { attempt, drafted, field, fill, onSubmit, textarea } from '../parts/forms.js';
import { live } from '../parts/live.js';
import { setTitle } from '../parts/shell.js';

/** @import { Message, Team, View } from '../lib/types.js' */

const POLL_MS = 2000;
const PAGE = 100;
const GIST_CHARS = 80;
/** A reader who is this near the end is following, and is kept at it. */
const NEAR_END_PX = 60;

/** @param {Message} message */
function gist({ sender, subject, body }) {
  const letters = [...(subject ?? body)];
  return [
    isolated(sender),
    ': ',
    phrase(letters.slice(0, GIST_CHARS).join('') + (letters.length > GIST_CHARS ? '…' : '')),
  ];
}

/** @param {Message} message @param {Message | undefined} answered @param {boolean} isOpen */
function entry(message, answered, isOpen) {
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

/** @param {Team} team */
const roster = ({ members }) =>
  card(
    'Members',
    h(
      'ul',
      { class: 'members' },
      members.map(({ agent_id, name, role, role_label }) =>
        h(
          'li',
          {},
          h('b', {}, isolated(agent_id)),
          role === 'lead' && [' ', h('span', { class: 'tag' }, 'lead')],
          [name, role_label].map((text) => text && h('small', {}, isolated(text))),
        ),
      ),
    ),
  );

/** @param {string} teamId @param {() => void} onPosted */
function composer(teamId, onPosted) {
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
      await postMessage(teamId, { body: sent, replyTo: answered?.id, key });
      if (body.value === sent) fill(body, '');
      replyTo();
      onPosted();
    }),
  );
  replyTo();
  return { element, replyTo };
}

/** @param {string} id @param {AbortSignal} signal @returns {View} */
export function roomView(id, signal) {
  /** @type {Map<string, Message>} Oldest first. */
  let messages = new Map();
  /** @type {{ after: number, through: number } | undefined} The range of `seq` that has been read. */
  let read;
  let wantsEarlier = false;
  let wantsEnd = true;

  const header = h('header', {}, h('h1', {}, 'Room'));
  const earlier = button('Earlier messages', showEarlier, { class: 'small' });
  const [list, members, closed] = [h('div'), h('div', { class: 'side' }), h('div')];
  const log = h('div', { class: 'log', role: 'log', 'aria-label': 'Messages', tabindex: 0 }, earlier, list);
  const writing = composer(id, showEnd);
  const body = h(
    'div',
    { class: 'columns', hidden: true },
    h('div', { class: 'card room' }, log, closed, writing.element),
    members,
  );
  onAction(list, (pressed) => writing.replyTo(messages.get(pressed.id)));

  function showEarlier() {
    wantsEarlier = true;
    refresh();
  }

  function showEnd() {
    wantsEnd = true;
    refresh();
  }

  /** @param {Message[]} page */
  const byId = (page) => page.map((message) => /** @type {const} */ ([message.id, message]));

  /** @returns {Promise<boolean>} Whether there are more to read at once. */
  async function readOn() {
    const { messages: page, has_more, last_seq } = await getMessages(id, read?.through, PAGE, signal);
    const isBehind = read !== undefined && has_more;
    read = { after: read?.after ?? (has_more ? (page[0]?.seq ?? last_seq) - 1 : 0), through: last_seq };
    messages = new Map([...messages, ...byId(page)]);
    return isBehind;
  }

  /** @param {NonNullable<typeof read>} range */
  async function readBack(range) {
    const after = Math.max(range.after - PAGE, 0);
    const { messages: page } = await getMessages(id, after, range.after - after, signal);
    const older = page.filter(({ seq }) => seq <= range.after);
    // With none, the older ones have been removed.
    range.after = older.length > 0 ? after : 0;
    messages = new Map([...byId(older), ...messages]);
  }

  const { status, refresh } = live(signal, async () => {
    const [team, isBehind] = await Promise.all([getTeam(id, signal), readOn()]);
    const goesBack = wantsEarlier && read !== undefined && read.after > 0;
    if (goesBack && read) await readBack(read);
    const isOpen = team.status === 'active';
    const fromEnd = log.scrollHeight - log.scrollTop - log.clientHeight;
    const entries = [...messages.values()].map((message) =>
      entry(message, messages.get(message.reply_to ?? ''), isOpen),
    );
    setTitle(team.name);
    patch(header, headline('h1', team.name), team.description && paragraph(team.description, 'note'));
    patch(
      list,
      entries.length > 0 ? h('ol', {}, entries) : h('p', { class: 'note silence' }, 'Nobody has written yet.'),
    );
    patch(members, roster(team));
    patch(closed, !isOpen && notice('plain', 'This team is disbanded.', 'Its room can only be read.'));
    writing.element.hidden = !isOpen;
    earlier.hidden = !read?.after;
    body.hidden = false;
    if (goesBack) log.scrollTop = log.scrollHeight - log.clientHeight - fromEnd;
    else if (wantsEnd || fromEnd < NEAR_END_PX) log.scrollTop = log.scrollHeight;
    wantsEarlier &&= !goesBack;
    wantsEnd = false;
    return isBehind ? 0 : POLL_MS;
  });

  return { title: 'Room', element: h('div', { class: 'stack' }, header, status, body) };
}
