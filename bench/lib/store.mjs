// Large stores, made quickly. The binary makes a few real records, and copies of them under new ids are written straight
// into its SQLite file while it is stopped. Each job then checks, through the product, that the copies are seen.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';

const open = (cwd, options = {}) => new DatabaseSync(join(cwd, '.squad-mcp/squad.sqlite'), options);

export const dataOf = (record) => JSON.parse(record.value).data;

/** Every record of the small store under `cwd`, with its name and value as text. */
export function readRecords(cwd) {
  const db = open(cwd, { readOnly: true });
  const records = db.prepare('SELECT tenant, collection, CAST(name AS TEXT) name, version, CAST(value AS TEXT) value FROM records').all();
  db.close();
  return records;
}

function writeRecords(cwd, fill) {
  const db = open(cwd);
  db.exec('PRAGMA journal_mode = OFF; PRAGMA cache_size = -262144; BEGIN');
  const insert = db.prepare('INSERT OR REPLACE INTO records (tenant, collection, name, version, value) VALUES (?, ?, CAST(? AS BLOB), ?, CAST(? AS BLOB))');
  fill(({ tenant, collection, name, version, value }) => insert.run(tenant, collection, name, version, value));
  db.exec('COMMIT; PRAGMA journal_mode = WAL');
  db.close();
}

const rewritten = (record, rewrite) => ({ ...record, name: rewrite(record.name), value: rewrite(record.value) });
const withData = (record, data) => ({ ...record, value: JSON.stringify({ ...JSON.parse(record.value), data }) });

/** A moment in a record, or one in a key, where it counts down so that the newest sorts first. */
const MOMENT = /\d{4}-\d\d-\d\dT[\d:.]+Z|\b\d{15}(?=\/)/g;
const earlier = (text, ms) =>
  text.replace(MOMENT, (moment) => (moment.endsWith('Z') ? new Date(Date.parse(moment) - ms).toISOString() : String(Number(moment) + ms)));

/** Copies each of the ended runs in `originals`, with its journal, index and audit, a minute older than the last. Gives the new ids. */
export function copyRuns(cwd, originals) {
  // The process that made them was killed, perhaps before it had cleared their delivered notices.
  const records = readRecords(cwd).filter(({ collection }) => collection !== 'due');
  const parts = new Map([...new Set(originals)].map((id) => [id, records.filter(({ name }) => name.includes(id))]));
  const ids = originals.map(() => randomUUID());
  writeRecords(cwd, (write) => {
    for (const [at, original] of originals.entries()) {
      const rewrite = (text) => earlier(text, (at + 1) * 60_000).replaceAll(original, ids[at]);
      for (const record of parts.get(original)) write(rewritten(record, rewrite));
    }
  });
  return ids;
}

/** Repeats `first`, a team's only message, and its delivery to its one recipient, until the team has `total`. */
export function copyMessages(cwd, first, total) {
  const records = readRecords(cwd);
  const named = (prefix) => records.find(({ name }) => name.startsWith(prefix));
  const [team, [recipient]] = [first.team_id, first.effective_recipients];
  const [message, delivery, log] = [named(`${team}/`), named(`inbox/${team}/`), named(`log/${team}`)];
  const [posted, padded] = [dataOf(message), (number) => String(number).padStart(20, '0')];
  writeRecords(cwd, (write) => {
    for (let seq = 2; seq <= total; seq++) {
      // An id ends in its message's number.
      const [id, place] = [first.id.slice(0, -1) + seq, seq - 1];
      const copy = { ...posted, message: { ...posted.message, id, seq, thread_id: id }, places: { [recipient]: place } };
      write({ ...withData(message, copy), name: `${team}/${padded(seq)}` });
      write({ ...withData(delivery, id), name: `inbox/${team}/${recipient}/${padded(place)}/${id}` });
    }
    write(withData(log, { ...dataOf(log), last_seq: total, received: { [recipient]: total } }));
  });
}
