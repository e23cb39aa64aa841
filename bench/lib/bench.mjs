// What a job is given: the binary, the cast, and folders and processes that end with the job.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const REMOVAL = { recursive: true, force: true, maxRetries: 5 };

export class Bench {
  #cleanups = [];
  #children = new Set();

  constructor({ binary, cast, quick }) {
    Object.assign(this, { binary, quick, isCastGiven: cast !== undefined });
    this.root = mkdtempSync(join(tmpdir(), 'squad-bench-'));
    process.on('exit', () => {
      for (const child of this.#children) child.kill('SIGKILL');
      rmSync(this.root, REMOVAL);
    });
    this.cast = cast ?? join(this.root, '.github');
    if (!this.isCastGiven) this.command(['cast', 'export', this.cast]);
  }

  /** `full`, or a tenth of it under --quick. */
  scaled(full) {
    return this.quick ? Math.ceil(full / 10) : full;
  }

  after(cleanup) {
    this.#cleanups.push(cleanup);
  }

  async tidy() {
    for (const cleanup of this.#cleanups.splice(0).reverse()) await cleanup();
  }

  folder() {
    const path = mkdtempSync(join(this.root, 'job-'));
    this.after(() => rmSync(path, REMOVAL));
    return path;
  }

  /** Runs the binary to its end, and gives its stdout. */
  command(args) {
    return execFileSync(this.binary, args, { cwd: this.root, env: {}, encoding: 'utf8', stdio: 'pipe', timeout: 120_000 });
  }

  /** Starts a process that sees no settings but `env`. Its stderr goes to a file, so it never waits on us. */
  spawn([program, ...args], { env = {}, cwd = this.folder() } = {}) {
    const logPath = join(cwd, 'stderr.log');
    const log = openSync(logPath, 'w');
    const child = spawn(program, args, { cwd, env, stdio: ['pipe', 'pipe', log] });
    closeSync(log);
    this.#children.add(child);
    const ended = once(child, 'exit').then(() => this.#children.delete(child));
    const stop = () => (child.kill('SIGKILL'), ended);
    this.after(stop);
    return { child, pid: child.pid, cwd, stop, log: () => readFileSync(logPath, 'utf8') };
  }

  /** Starts a server, and waits for it to say where it listens. */
  async server(command, options) {
    const server = this.spawn(command, options);
    let printed = '';
    server.child.stdout.on('data', (chunk) => (printed += chunk));
    for (let tries = 0; tries < 1000 && server.child.exitCode === null; tries++) {
      const url = (printed + server.log()).match(/listening on (\S+)\s/)?.[1];
      if (url) return { ...server, url };
      await sleep(20);
    }
    throw new Error(`the server did not start: ${server.log()}`);
  }

  /** The product over HTTP, with its default logging and store. `launcher` is a command that becomes it. */
  serve(settings, cwd, launcher = []) {
    const env = { PORT: '0', SQUAD_MCP_BIND: '127.0.0.1', SQUAD_MCP_CAST_DIR: this.cast, ...settings };
    return this.server([...launcher, this.binary, 'serve'], { env, cwd });
  }

  /** Serves `handler` from this process, and gives its address. */
  async listen(handler) {
    const server = createServer({ keepAliveTimeout: 120_000 }, handler).listen({ port: 0, host: '127.0.0.1', backlog: 4096 });
    await once(server, 'listening');
    this.after(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }
}
