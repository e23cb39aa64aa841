// @ts-check
// A question over the page. It stays open, with what was typed, until the server has taken the answer.
import { button, h } from '../lib/dom.js';
import { attempt, onSubmit } from './forms.js';
import { announce } from './shell.js';

/**
 * @param {HTMLElement} opener
 * @param {object} question
 * @param {string} question.title
 * @param {import('../lib/dom.js').Child} question.body
 * @param {string} question.confirm What the button says.
 * @param {'primary' | 'danger'} [question.kind]
 * @param {() => Promise<string>} question.send It returns what to announce.
 */
export function openDialog(opener, { title, body, confirm, kind = 'primary', send }) {
  const problem = h('div', { role: 'alert' });
  /** @type {HTMLElement[]} */
  const buttons = [h('button', { class: kind }, confirm), button('Cancel', () => form.ariaBusy || dialog.close())];
  const form = h(
    'form',
    { class: 'stack' },
    h('h2', {}, title),
    body,
    problem,
    h('div', { class: 'buttons' }, buttons),
  );
  const dialog = h('dialog', { class: 'card', 'aria-label': title }, form);
  // What the answer changes may take the opener off the page.
  const surroundings = /** @type {HTMLElement | null} */ (opener.closest('[tabindex]'));
  onSubmit(form, () =>
    attempt(form, problem, async () => {
      const done = await send().catch((error) => {
        if (!dialog.open) announce(error.message);
        throw error;
      });
      dialog.close();
      surroundings?.focus({ preventScroll: true });
      announce(done);
    }),
  );
  // What has been sent cannot be taken back.
  dialog.addEventListener('cancel', (event) => form.ariaBusy && event.preventDefault());
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}
