// @ts-check
// What the squad wrote, to read or download.
import { direct } from '../lib/direction.js';
import { button, h, patch, printable } from '../lib/dom.js';
import { download } from '../lib/download.js';

/**
 * The only place where a string is parsed as HTML. The server has sanitized this one.
 * @param {string} artifactHtml
 */
function parse(artifactHtml) {
  const template = h('template');
  template.innerHTML = printable(artifactHtml);
  const { content } = template;
  for (const anchor of content.querySelectorAll('a'))
    Object.assign(anchor, { rel: 'noopener noreferrer', target: '_blank' });
  content.querySelectorAll('p, h1, h2, h3, h4, h5, h6, li, th, td, strong, em').forEach(direct);
  // A list or a table takes its direction from its first words, which it cannot see if their block has its own.
  for (const block of content.querySelectorAll('p, h1, h2, h3, h4, h5, h6, ul, ol, table, code')) {
    if (!block.matches('li > p')) block.setAttribute('dir', 'auto');
  }
  // These scroll sideways, which a keyboard can do only if they take focus.
  for (const block of content.querySelectorAll('pre, table')) block.setAttribute('tabindex', '0');
  // The artifact's headings rank below the page's own.
  for (const heading of content.querySelectorAll('h1, h2, h3, h4, h5')) {
    heading.setAttribute('aria-level', String(Math.max(Number(heading.tagName[1]) + 1, 3)));
  }
  return [...content.childNodes];
}

/** @param {string} runId */
export function artifact(runId) {
  let markdown = '';
  const body = h('div', { class: 'prose' });
  const save = button('Download Markdown', () => download(`squad-${runId}.md`, markdown), { class: 'small' });
  const element = h(
    'section',
    { class: 'card', 'aria-label': 'Artifact' },
    h('header', { class: 'spread' }, h('h2', {}, 'Artifact'), save),
    body,
  );

  /** @param {import('../lib/types.js').Run} run */
  function update(run) {
    // A review's is its decision record, which the page lays out by itself.
    element.hidden = run.subject !== undefined || (!run.artifact && run.outcome === 'held');
    if (element.hidden) return;
    const absence =
      run.outcome === 'running'
        ? 'Each part appears here as its step finishes.'
        : 'The squad has written nothing for this run.';
    if (!run.artifact) patch(body, h('p', { class: 'note' }, absence));
    else if (run.artifact !== markdown) patch(body, parse(run.artifactHtml ?? ''));
    markdown = run.artifact;
    save.hidden = !markdown;
  }
  return { element, update };
}
