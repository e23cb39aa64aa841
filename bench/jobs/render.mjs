// `render` from start to exit, on a deck with text, shapes, charts, tables and notes.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sdkStart } from '../baseline/start.mjs';
import { elapsedMs, medians } from '../lib/measure.mjs';
import { count, ms, proportionRow, ratioRow } from '../lib/report.mjs';

const DECK = join(import.meta.dirname, '../../tests/cases/decks/quarterly-review');

export function deckOf(size) {
  const slides = readFileSync(`${DECK}.content.yaml`, 'utf8').split(/^ {2}- slide: \d+\r?\n/m).slice(1);
  return `slides:\n${Array.from({ length: size }, (_, at) => `  - slide: ${at + 1}\n${slides[at % slides.length]}`).join('')}`;
}

/** A zip file holds its parts' names in clear. */
const slidesIn = (path) => new Set(readFileSync(path, 'latin1').match(/ppt\/slides\/slide\d+\.xml/g)).size;

export async function render(bench) {
  const folder = bench.folder();
  const [few, many] = [bench.scaled(100), bench.scaled(1000)];
  const trials = [few, many].map((size) => {
    const [content, output] = [join(folder, `${size}.yaml`), join(folder, `${size}.pptx`)];
    writeFileSync(content, deckOf(size));
    return async () => {
      const took = await elapsedMs(() => bench.command(['render', content, '--style', `${DECK}.style.yaml`, '--output', output]));
      assert.equal(slidesIn(output), size);
      return took;
    };
  });
  const [small, large] = await medians(trials, bench.scaled(5));
  return [
    ratioRow(`\`render\`, ${few} slides`, ms, [small, (await sdkStart(bench)).ms], "SDK's start", 1),
    proportionRow(`\`render\`, ${count(many)} slides`, `${few} slides`, [small, large]),
  ];
}
