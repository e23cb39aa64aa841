// @ts-check
// What can be sent for a review.

/** The server takes a body of 1,000,000 bytes. */
const MAX_BYTES = 999_900;
export const TOO_LARGE = 'is over the limit of 1 MB. Send a part of it, or use `squad-mcp review` at a terminal.';

/** @param {string | object} body */
export const isTooLarge = (body) => new Blob([JSON.stringify(body)]).size > MAX_BYTES;

/** @param {File} file @returns {Promise<string>} */
export async function textOf(file) {
  // Saved as UTF-16, a text takes twice the room.
  if (file.size > 2 * MAX_BYTES) throw new Error(`That file ${TOO_LARGE}`);
  const reader = new FileReader();
  reader.readAsText(file);
  await new Promise((done) => reader.addEventListener('loadend', done));
  const text = reader.result;
  if (typeof text !== 'string') throw new Error('That could not be read. Drop one file, and not a folder.');
  if (/^(%PDF-|PK\x03\x04)/.test(text)) {
    throw new Error(
      'The console takes text, and that is a PDF or an Office file. Paste its text, or use `squad-mcp review` at a terminal.',
    );
  }
  if (/[\0\ufffd]/.test(text)) throw new Error('That file is not UTF-8 text. Save it as UTF-8, or paste its text.');
  if (isTooLarge(text)) throw new Error(`That file ${TOO_LARGE}`);
  if (!text.trim()) throw new Error('That file is empty.');
  return text;
}
