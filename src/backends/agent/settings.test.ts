import { expect, test } from 'vitest';
import { shownText } from './settings.ts';

const shown = (text) => shownText({ text, file: '', denies: [] });

test.each([
  'sandbox.failIfUnavailable: true',
  'permissions.defaultMode: acceptEdits',
  'permissions.allow: Bash(npm run test:*)',
  'permissions.allow: Bash(python3 -m pytest *)',
  'permissions.allow: Bash(./gradlew build:*)',
  'permissions.allow: WebFetch(domain:docs.example.com)',
  'permissions.allow: Edit(src/**)',
  'permissions.allow: mcp__github__createIssue',
  'Bash(git push --force:*)',
  'Bash(rm -rf /)',
  'NotebookEdit',
  'approval_policy = "on-request"',
  'prefix_rule(pattern=["git", "push"], decision="forbidden")',
  'deny run_shell_command (commandPrefix rm -rf)',
])('%s is shown as it was written', (text) => expect(shown(text)).toBe(text));

test.each([
  'permissions.allow: Bash(mysql -psunshine)',
  'permissions.allow: Bash(mysql --password sunshine:*)',
  'permissions.allow: Bash(PGPASSWORD=sunshine psql:*)',
  'permissions.allow: Bash(psql postgres://me:sunshine@db/x)',
  'permissions.allow: Bash(curl -u admin:sunshine *)',
  'permissions.allow: Bash(curl -H "X-Api-Key: sunshine" https://example.com)',
  'permissions.allow: Bash(sshpass -p sunshine ssh host)',
  'tools.allowed: run_shell_command(mysql -psunshine)',
  'sandbox.network.password: sunshine',
  'prefix_rule(pattern=["mysql", "--password", "sunshine"], decision="allow")',
  'allow run_shell_command (commandPrefix mysql --password sunshine)',
])('%s loses its secret', (text) => expect(shown(text)).not.toContain('sunshine'));
