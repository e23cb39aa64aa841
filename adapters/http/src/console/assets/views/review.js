// @ts-check
// Asking for a review. It can be sent only once its seats and cost have been shown, for the text as it stands.
import { askForReview, previewReview } from '../api/runs.js';
import { button, h, link, patch } from '../lib/dom.js';
import { counted, label, sentence } from '../lib/format.js';
import { runAddress } from '../lib/route.js';
import { TOO_LARGE, isTooLarge, textOf } from '../lib/subject.js';
import { isolated, withCode } from '../lib/text.js';
import { bullets, card, notice, pageHeader } from '../parts/basics.js';
import { openDialog } from '../parts/dialog.js';
import { attempt, drafted, field, fill, input, onSubmit, textarea } from '../parts/forms.js';
import { limitWarning, price } from '../parts/price.js';
import { fileList } from '../parts/record.js';
import { announce } from '../parts/shell.js';

/** @import { Preview, ReviewRequest, View } from '../lib/types.js' */

/** @param {Preview} preview */
function terms(preview) {
  const { subject, seats, reasons, notes, parts, skipped, board, warnings, ceilingUsd } = preview;
  const inParts = parts.length > 1 ? `, in ${counted(parts.length, 'part')}` : '';
  return [
    price(preview, ceilingUsd),
    limitWarning(warnings),
    h('h3', { class: 'label' }, 'Seats'),
    h(
      'ul',
      { class: 'chips' },
      seats.map((seat) => h('li', {}, label(seat))),
    ),
    h('p', { class: 'note' }, `They read it as a ${subject.kind}${inParts}. The board is `, isolated(board), '.'),
    notes.map((note) => notice('warn', 'Caution.', withCode(note))),
    fileList('to read', [...new Set(parts.flatMap((part) => part.files))]),
    fileList('skipped', skipped),
    reasons.length > 0 && h('details', {}, h('summary', {}, 'Why these seats'), bullets(reasons.map(sentence))),
  ];
}

/** @param {URLSearchParams} query @param {AbortSignal} signal @returns {View} */
export function reviewView(query, signal) {
  const since = query.get('since') ?? undefined;
  /** @param {string} name */
  const draft = (name) => `review:${since ?? ''}:${name}`;
  const subject = drafted(
    draft('subject'),
    textarea({
      class: 'subject',
      rows: 14,
      required: true,
      spellcheck: 'false',
      placeholder: 'Paste it, or drop a file here',
    }),
  );
  const name = drafted(
    draft('name'),
    input({ required: true, maxlength: 200, value: query.get('name') ?? '', placeholder: 'design.md' }),
  );
  const project = drafted(draft('project'), input({ autocapitalize: 'none', value: query.get('project') ?? '' }));
  const request = drafted(draft('request'), textarea());
  const picker = h('input', { type: 'file', hidden: true });
  const [problem, refusal] = [h('div', { role: 'alert' }), h('div', { role: 'alert' })];
  const form = h(
    'form',
    { class: 'card stack ask' },
    field('A diff or a document', subject),
    h(
      'p',
      { class: 'spread' },
      h('span', { class: 'note' }, 'Text of up to 1 MB'),
      button('Choose a file', () => picker.click(), { class: 'small' }),
      picker,
    ),
    h('div', { class: 'pair' }, field('Name', name), field('Project (optional)', project)),
    field('What it is meant to do (optional)', request),
    problem,
    h('p', {}, h('button', { class: 'primary' }, 'Show seats and cost')),
  );

  const shownTerms = h('div', { class: 'record' });
  const send = button('Ask for this review', () => attempt(summary, refusal, ask), { class: 'primary' });
  const sending = h(
    'div',
    {},
    h('div', { class: 'buttons' }, send),
    h('p', { class: 'note' }, 'It waits for an operator, unless a standing approval covers it.'),
  );
  const summary = card('Before you ask', shownTerms, sending, refusal);
  summary.tabIndex = -1;

  /** @returns {ReviewRequest} */
  const typed = () => ({
    subject: subject.value,
    subjectName: name.value.trim(),
    request: request.value,
    project: project.value.trim().toLowerCase() || undefined,
    since,
  });

  function withdrawTerms() {
    patch(
      shownTerms,
      h(
        'p',
        { class: 'note' },
        'Who will read it and what that should cost are shown here first. Looking costs nothing.',
      ),
    );
    patch(refusal);
    sending.hidden = true;
  }

  async function showTerms() {
    const asked = typed();
    if (isTooLarge(asked)) throw new Error(`The text ${TOO_LARGE}`);
    const preview = await previewReview(asked);
    if (JSON.stringify(asked) !== JSON.stringify(typed())) return;
    patch(shownTerms, terms(preview));
    sending.hidden = false;
    summary.focus();
  }

  async function ask() {
    const { runId, outcome } = await askForReview(typed());
    for (const control of [subject, name, project, request]) fill(control, '');
    announce(outcome === 'held' ? 'Asked. It waits for an operator.' : 'Asked. A standing approval covers it.');
    if (!signal.aborted) location.hash = runAddress(runId);
  }

  /** What the box held when a file had filled it, which is no loss to replace. */
  let fromFile = '';

  /** @param {File} file @param {string} text */
  function load(file, text) {
    fill(subject, text);
    fill(name, file.name);
    fromFile = subject.value;
    return showTerms();
  }

  /** @param {File[]} files */
  const take = (files) =>
    attempt(form, problem, async () => {
      if (files.length > 1) throw new Error('Drop one file at a time. For several, send a diff that holds them all.');
      const text = await textOf(files[0]);
      if (!subject.value.trim() || subject.value === fromFile) return load(files[0], text);
      openDialog(subject, {
        title: 'Replace the text in the box?',
        body: h('p', {}, isolated(files[0].name), ' would take its place.'),
        confirm: 'Replace it',
        kind: 'danger',
        send: async () => {
          attempt(form, problem, () => load(files[0], text));
          return 'Replaced.';
        },
      });
    });

  picker.addEventListener('change', () => {
    if (picker.files?.length) take([...picker.files]);
    picker.value = '';
  });
  // Anywhere on the page: beside the box, a browser would leave the console to show the file.
  for (const type of /** @type {const} */ (['dragover', 'dragleave', 'drop'])) {
    /** @param {DragEvent} event */
    const listener = (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      subject.classList.toggle('target', type === 'dragover');
      if (type === 'drop') take([...event.dataTransfer.files]);
    };
    addEventListener(type, listener, { signal });
  }
  form.addEventListener('input', withdrawTerms);
  onSubmit(form, () => attempt(form, problem, showTerms));
  withdrawTerms();

  const note = since
    ? ['The seats also check what ', link(runAddress(since), 'the earlier review'), ' left open.']
    : 'Each seat reads it, and every quote in their findings is checked against it.';
  const columns = h('div', { class: 'columns' }, form, h('div', { class: 'side' }, summary));
  return {
    title: 'Ask for a review',
    element: h('div', { class: 'stack' }, pageHeader('Ask for a review', note), columns),
  };
}
