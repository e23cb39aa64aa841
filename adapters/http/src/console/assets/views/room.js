// @ts-check
// One team's room, followed as it goes on.
import { getMessages, getTeam } from '../api/rooms.js';
import { button, h, onAction, patch } from '../lib/dom.js';
import { headline, isolated, paragraph } from '../lib/text.js';
import { card, notice } from '../parts/basics.js';
import { composer } from '../parts/composer.js';
import { live } from '../parts/live.js';
import { messageItem } from '../parts/message.js';
import { setTitle } from '../parts/shell.js';

/** @import { Message, Team, View } from '../lib/types.js' */

const POLL_MS = 2000;
const PAGE = 100;
/** A reader who is this near the end is following, and is kept at it. */
const NEAR_END_PX = 60;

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
      messageItem(message, messages.get(message.reply_to ?? ''), isOpen),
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
