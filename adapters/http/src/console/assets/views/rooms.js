// @ts-check
// The teams, each of which has one room.
import { getTeams } from '../api/rooms.js';
import { h, link, patch } from '../lib/dom.js';
import { counted } from '../lib/format.js';
import { isolated, paragraph, withCode } from '../lib/text.js';
import { empty, leftOut, pageHeader, when } from '../parts/basics.js';
import { live } from '../parts/live.js';

/** @import { Team, View } from '../lib/types.js' */

const POLL_MS = 10_000;

/** @param {Team} team */
const tile = ({ id, name, description, members, created_at }) =>
  h(
    'li',
    { class: 'card' },
    h('h2', {}, link(`#/rooms/${id}`, isolated(name))),
    description && paragraph(description),
    h('p', { class: 'note' }, `${counted(members.length, 'member')} · formed `, when(created_at)),
  );

/** @param {AbortSignal} signal @returns {View} */
export function roomsView(signal) {
  const results = h('div', { class: 'stack' });
  const { status } = live(signal, async () => {
    const { teams, unreadable } = await getTeams(signal);
    /** @param {Team['status']} wanted */
    const tiles = (wanted) =>
      teams
        .filter((team) => team.status === wanted)
        .reverse()
        .map(tile);
    const [active, disbanded] = [tiles('active'), tiles('disbanded')];
    patch(
      results,
      leftOut(unreadable),
      active.length > 0
        ? h('ul', { class: 'teams' }, active)
        : empty('No rooms', withCode('When an agent calls `team_create`, its team and room appear here.')),
      disbanded.length > 0 &&
        h(
          'details',
          {},
          h('summary', {}, counted(disbanded.length, 'disbanded team')),
          h('ul', { class: 'teams' }, disbanded),
        ),
    );
    return POLL_MS;
  });
  const header = pageHeader('Rooms', 'Where teams of agents talk. You can read along, and answer.');
  return { title: 'Rooms', element: h('div', { class: 'stack' }, header, status, results) };
}
