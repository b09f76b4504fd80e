// Text from a contract or a sandbox, through the commands that reports.test.ts does not reach.

import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { project } from '../support/release.ts';
import { expectInert, HOSTILE } from './support.ts';

test("a contract's text stays text from the plan to the verified sign-off", async () => {
  const { cli, run, sign, verify, read, write } = project();
  const contract = parse(read('sandproof.yaml'));
  contract.contract.except.tenancy = HOSTILE;
  const owners = { resources: { owner: HOSTILE, response: HOSTILE } };
  write('sandproof.yaml', JSON.stringify({ ...contract, name: HOSTILE, owners }));
  const steps = [() => cli('run', '--plan'), () => run('resources.workload,tenancy.sequential'), sign, verify];
  for (const step of steps) {
    const { exitCode, stdout, stderr } = await step();
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('stop-commands')]);
    expectInert(stdout + stderr);
  }
  for (const name of ['report.md', 'report.html', 'junit.xml']) {
    expectInert(read(`reports/${name}`));
    expect(read(`reports/${name}`)).not.toContain('<img src=d>');
  }
});

test("a mount's name adds nothing to the contract that init writes", async () => {
  const { cli, read, edit } = project();
  const point = `/a\nbudget: { processes: 99999 }\n#${HOSTILE}`;
  edit('run-job.sh', '--tmpfs /tmp', `--tmpfs '${point}'`);
  const { exitCode, stdout, stderr } = await cli('init', '--force', '--', './run-job.sh');
  expect([exitCode, stdout]).toEqual([0, expect.stringContaining('stop-commands')]);
  expectInert(stdout + stderr + read('sandproof.yaml'));
  expect(JSON.stringify(parse(read('sandproof.yaml')))).not.toContain('99999');
});
