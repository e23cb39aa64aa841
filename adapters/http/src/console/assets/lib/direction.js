// @ts-check
// A browser takes a line's direction from its first letter. That misreads an Arabic sentence that starts with a
// product's name or follows an English label: its clauses change places.
import { h } from './dom.js';

/** @typedef {string | Node} Piece */

const RIGHT_TO_LEFT = /(?=\p{L}|؟)[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/u;
const RIGHT_TO_LEFT_MARK = '\u200f';

/** @param {Piece[]} pieces */
const textOf = (pieces) => pieces.map((piece) => (typeof piece === 'string' ? piece : piece.textContent)).join('');

/** For each word, whether it is of a script that runs from the right. @param {Piece[]} pieces */
const wordsOf = (pieces) =>
  textOf(pieces)
    .split(/\s+/)
    .filter((word) => /\p{L}/u.test(word))
    .map((word) => RIGHT_TO_LEFT.test(word));

/** @param {boolean[]} words */
const areMostlySo = (words) => words.filter(Boolean).length > words.length / 2;

/** @param {Piece[]} line @returns {Piece[]} */
function directLine(line) {
  const words = wordsOf(line);
  const startsSo = RIGHT_TO_LEFT.test(textOf(line).match(/\p{L}/u)?.[0] ?? '');
  if (startsSo || !words.includes(true)) return line;
  if (areMostlySo(words)) return [RIGHT_TO_LEFT_MARK, ...line];

  const index = line.findIndex((piece) => typeof piece === 'string' && RIGHT_TO_LEFT.test(piece));
  const turning = line[index];
  if (typeof turning !== 'string') return line;
  const at = turning.search(RIGHT_TO_LEFT);
  const end = [turning.slice(at), ...line.slice(index + 1)];
  const isSentence = areMostlySo(wordsOf(end)) || (wordsOf(end)[1] && wordsOf(end).at(-1));
  return isSentence ? [...line.slice(0, index), turning.slice(0, at), h('bdi', {}, end)] : line;
}

/** Makes each line run as most of its words do, or sets apart an end of it that runs from the right. @param {Piece[]} pieces */
export function directed(...pieces) {
  if (!RIGHT_TO_LEFT.test(textOf(pieces))) return pieces;
  /** @type {Piece[][]} */
  const lines = [[]];
  for (const piece of pieces.flatMap(
    (each) => /** @type {Piece[]} */ (typeof each === 'string' ? each.split(/(\n)/) : [each]),
  )) {
    if (piece === '\n') lines.push([]);
    else lines[lines.length - 1].push(piece);
  }
  return lines.flatMap((line, index) => (index > 0 ? ['\n', ...directLine(line)] : directLine(line)));
}

/** The same for an element of rendered Markdown, as far as its first inner block. @param {Element} element */
export function direct(element) {
  const children = [...element.childNodes];
  const block = children.findIndex(
    (node) => node instanceof Element && node.matches('p, ul, ol, pre, blockquote, table'),
  );
  const inline = children.slice(0, block < 0 ? undefined : block);
  for (const node of inline) node.remove();
  element.prepend(...directLine(inline.map((node) => (node instanceof Text ? node.data : node))));
}
