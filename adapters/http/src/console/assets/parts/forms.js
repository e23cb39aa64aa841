// @ts-check
// Fields, and the sending of what is in them.
import { session } from '../auth/session.js';
import { h, patch } from '../lib/dom.js';
import { failure } from './basics.js';

/** @import { Attributes, Child } from '../lib/dom.js' */

/** A tab's storage holds a few times this. */
const MOST_DRAFT_CHARS = 1_000_000;

/** @param {string} name @param {HTMLElement} control @param {Child} [hint] */
export const field = (name, control, hint) =>
  h('label', {}, h('span', {}, name), control, hint && h('small', {}, hint));

/** @param {Attributes} attributes */
export const input = (attributes = {}) => h('input', { dir: 'auto', autocomplete: 'off', ...attributes });

/** @param {Attributes} attributes */
export const textarea = (attributes = {}) => h('textarea', { dir: 'auto', rows: 2, ...attributes });

/** @param {string[][]} choices Each a value and its name. @param {string | null} [chosen] */
export const select = (choices, chosen) =>
  h(
    'select',
    {},
    choices.map(([value, name]) => h('option', { value, selected: value === chosen }, name)),
  );

/** As if it had been typed. @param {HTMLInputElement | HTMLTextAreaElement} control @param {string} text */
export function fill(control, text) {
  control.value = text;
  control.dispatchEvent(new Event('input', { bubbles: true }));
}

/**
 * Keeps what is typed in `control` for the person who is signed in.
 * @template {HTMLInputElement | HTMLTextAreaElement} T @param {string} name @param {T} control
 */
export function drafted(name, control) {
  control.value = session.draft(name) || control.value;
  control.addEventListener('input', () =>
    session.keepDraft(name, control.value.length <= MOST_DRAFT_CHARS ? control.value : ''),
  );
  return control;
}

/**
 * Runs `work` unless `form` is busy with some already, and shows in `problem` why it failed.
 * @param {HTMLElement} form @param {HTMLElement} problem @param {() => Promise<unknown>} work
 */
export async function attempt(form, problem, work) {
  if (form.ariaBusy) return;
  form.ariaBusy = 'true';
  patch(problem);
  try {
    await work();
  } catch (error) {
    patch(problem, failure(error));
  } finally {
    form.ariaBusy = null;
  }
}

/** @param {HTMLFormElement} form @param {() => unknown} listener */
export const onSubmit = (form, listener) =>
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    listener();
  });
