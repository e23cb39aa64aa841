// A change, a board with one standard, and what scripted seats make of them.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BINARY } from './harness.mjs';

export const DIFF = `diff --git a/app/files.py b/app/files.py
--- a/app/files.py
+++ b/app/files.py
@@ -18,8 +18,9 @@
 @app.get("/files/<path:name>")
 @login_required
 def download(name):
-    return send_from_directory(ROOT, name)
+    audit.record(current_user, name)
+    return send_file(os.path.join(ROOT, name))
 
 
 def purge(days):
     cutoff = now() - timedelta(days=days)
diff --git a/static/logo.png b/static/logo.png
Binary files a/static/logo.png and b/static/logo.png differ
`;
export const RULE = 'A path from a request is checked against its root before it is opened.';
export const TRAVERSAL = {
  severity: 'blocker',
  path: 'app/files.py',
  quote: 'send_file(os.path.join(ROOT, name))',
  standard: RULE,
  title: 'A download can read any file on the server',
  why: '`os.path.join` follows `../`, so a signed-in user can fetch files outside `ROOT`.',
  fix: 'Keep `send_from_directory(ROOT, name)`, which refuses such paths.',
};
export const ANONYMOUS = {
  severity: 'blocker',
  path: 'app/files.py',
  quote: 'audit.record(current_user, name)',
  title: 'The audit may name no user',
  why: 'For a visitor who is not signed in, `current_user` is anonymous.',
  fix: 'Refuse the request before recording it.',
};
export const INVENTED = { severity: 'condition', path: 'app/files.py', quote: 'shutil.rmtree(ROOT)', title: 'The root is deleted', why: 'All is lost.', fix: 'Keep it.' };

const RULINGS = {
  [TRAVERSAL.title]: { ruling: 'upheld', why: 'Nothing between the route and `send_file` checks the name.' },
  [ANONYMOUS.title]: { ruling: 'refuted', why: 'The route already needs a sign-in.', quote: '@login_required' },
};

/** Every seat raises `findings`, and the challenger rules on those that it knows. */
export const raising = (findings, rulings = RULINGS) => ({ schema, user }) => {
  if (schema === 'findings') return JSON.stringify({ summary: '', findings, lookups: [], earlier: [] });
  if (schema !== 'challenge') return undefined;
  const cases = user.split(/(?=F-[0-9a-f]{12})/).slice(1);
  const ruled = Object.entries(rulings).map(([title, ruling]) => ({ id: cases.find((text) => text.includes(title))?.slice(0, 14), ...ruling }));
  return JSON.stringify({ rulings: ruled.filter(({ id }) => id) });
};

/** The settings of a server in `cwd` that has the standard, and signs its decisions. */
export function signingBoard(cwd) {
  writeFileSync(join(cwd, 'security.md'), `# Security\n\n${RULE}\n`);
  writeFileSync(join(cwd, 'squad.yml'), 'standards:\n  - { path: security.md }\n');
  execFileSync(BINARY, ['keys', 'new', 'board.key'], { cwd, env: {}, stdio: 'ignore' });
  return { SQUAD_MCP_BOARD_FILE: 'squad.yml', SQUAD_MCP_SIGNING_KEY_FILE: 'board.key' };
}
