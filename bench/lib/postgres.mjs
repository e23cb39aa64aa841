// A PostgreSQL of the job's own on loopback, with its default settings: every commit is synced.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';

/** Debian keeps the server's programs off the PATH. */
const DEBIAN = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. */
const OWNER = process.getuid() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

const program = (name) => (existsSync(DEBIAN) ? join(DEBIAN, readdirSync(DEBIAN).at(-1), 'bin', name) : name);

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function database(bench) {
  const [cwd, port] = [mkdtempSync(join(tmpdir(), 'squad-bench-postgres-')), await freePort()];
  if (OWNER) chownSync(cwd, OWNER.uid, OWNER.gid);
  const run = (name, ...args) => execFileSync(program(name), args, { cwd, ...OWNER, env: { PATH: process.env.PATH }, encoding: 'utf8', stdio: 'pipe' });
  run('initdb', '-D', 'data', '-U', 'squad', '-A', 'trust', '-E', 'UTF8', '--no-sync');
  run('pg_ctl', 'start', '--wait', '-D', 'data', '-l', 'log', '-o', `-p ${port} -h 127.0.0.1 -k ''`);
  const stop = () => {
    process.off('exit', stop);
    run('pg_ctl', 'stop', '--wait', '-D', 'data', '-m', 'immediate');
    rmSync(cwd, { recursive: true });
  };
  process.on('exit', stop);
  bench.after(stop);

  async function distantPort(roundTripMs) {
    const relay = new Worker(new URL('./relay.mjs', import.meta.url), { workerData: { port, roundTripMs } });
    bench.after(() => relay.terminate());
    return (await once(relay, 'message'))[0];
  }

  return {
    sql: (statement) => run('psql', '-XAt', '-h', '127.0.0.1', '-p', String(port), '-U', 'squad', '-d', 'postgres', '-c', statement).trim(),
    /** What reaches it, with `roundTripMs` added. */
    settings: async (roundTripMs) => ({
      SQUAD_MCP_RUN_STATE_BACKEND: 'postgres',
      SQUAD_MCP_DATABASE_URL: `postgres://squad@127.0.0.1:${roundTripMs ? await distantPort(roundTripMs) : port}/postgres`,
    }),
  };
}
