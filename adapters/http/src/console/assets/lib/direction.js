// @ts-check
// A browser takes a line's direction from its first letter. That misreads an Arabic sentence that starts with a
// product's name or follows an English label: its clauses change places.

const RIGHT_TO_LEFT = /(?=\p{L})[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/u;
const RIGHT_TO_LEFT_MARK = '\u200f';

/** @param {string} text */
function isMostlyRightToLeft(text) {
  if (!RIGHT_TO_LEFT.test(text)) return false;
  const words = text.split(/\s+/).filter((word) => /\p{L}/u.test(word));
  return words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length / 2;
}

/** @param {string} line */
const needsMark = (line) => isMostlyRightToLeft(line) && !RIGHT_TO_LEFT.test(line.match(/\p{L}/u)?.[0] ?? '');

/** `text`, with each line made to run as most of its words do. @param {string} text */
export const directed = (text) =>
  text
    .split('\n')
    .map((line) => (needsMark(line) ? RIGHT_TO_LEFT_MARK + line : line))
    .join('\n');

/** The same for an element's own line; and where only its end runs from the right, that is set apart. @param {Element} element */
export function direct(element) {
  const isBlock = (/** @type {Node} */ node) =>
    node instanceof Element && node.matches('p, ul, ol, pre, blockquote, table');
  const children = [...element.childNodes];
  const line = children.slice(0, children.some(isBlock) ? children.findIndex(isBlock) : undefined);
  const textOf = (/** @type {Node[]} */ nodes) => nodes.map((node) => node.textContent).join('');
  if (isMostlyRightToLeft(textOf(line))) return element.prepend(RIGHT_TO_LEFT_MARK);

  const first = line.find((node) => node instanceof Text && RIGHT_TO_LEFT.test(node.data));
  if (!(first instanceof Text)) return;
  const end = [first.splitText(first.data.search(RIGHT_TO_LEFT)), ...line.slice(line.indexOf(first) + 1)];
  if (!isMostlyRightToLeft(textOf(end))) return;
  const isolate = document.createElement('bdi');
  isolate.append(...end);
  first.after(isolate);
}
