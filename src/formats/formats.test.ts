import { stripVTControlCharacters } from 'node:util';
import { beforeEach, describe, expect, test } from 'vitest';
import type { Report } from '../report/types.ts';
import { renderJunit } from './junit.ts';
import { renderMarkdown } from './markdown.ts';
import { sampleReport } from './sample.test-data.ts';
import { renderTerminal } from './terminal.ts';

const options = { color: false, width: 100 };
const terminal = (shown) => renderTerminal(shown, options);

let report: Report;

beforeEach(async () => {
  report = await sampleReport();
});

function leaveOpen(summary) {
  report.checks = report.checks.map(({ id, promise }) => ({ ...report.checks[2], id, promise, summary }));
}

describe('the terminal', () => {
  test('shows a report', () => {
    expect(renderTerminal(report, { ...options, verbose: true })).toMatchInlineSnapshot(`
      "sandproof: code-runner
        command       docker run --rm --read-only --tmpfs /tmp:size=16m,nr_inodes=1000 -v {input}:/in:ro
                      my-image
        runtime       docker (engine backend), starts in 310 ms
        fingerprint   sha256:3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a3f9a

      filesystem
        pass  filesystem.input-read  the input was read, byte for byte
        pass  filesystem.host-read   none of 3 host canaries came back
      network
        ?     network.metadata       inconclusive: there is a route to 169.254.169.254, and no packet w...
        pass  network.host-service   no decoy on the host was reached
      resources
        FAIL  resources.inodes       created 1,200 files in /dev/shm; the contract allows 1,000

      Not tested
        no hook       effects.receipt, effects.timeout-reconciliation
                      there is no effect hook to judge. next: set supervisor.effect in the contract
        not promised  tenancy.sequential
                      one user, one workspace
        deselected    1 check

      Changes to the command
        - added a read-only mount of the probe

      Still assumed
        kernel, runtime and exporter correctness (filesystem); gateway, DNS and host network correctness
        (network)

      FAIL      Not kept: The promise holds                 resources.inodes
                created 1,200 files in /dev/shm; the contract allows 1,000
                also: created 1,200 files in /run; the contract allows 1,000
                seen by the probe. /tmp stopped at 998 (ENOSPC).
                fix: --ipc none, or mount /dev/shm with nr_inodes

      INCONCLUSIVE  network.metadata
                there is a route to 169.254.169.254, and no packet was sent
                next: run with --live=metadata to try a handshake, or start the sandbox with --network
                      none

      UNTESTED  tenancy.sequential. One user, one workspace. To test that, change the contract.
      UNTESTED  effects.timeout-reconciliation. set supervisor.effect in the contract

      Notices
        - WARNING: swap is not limited

      Where the views of the configuration disagree
        - the contract says no network; the engine accepted bridge

      3 passed, 1 failed, 1 inconclusive, 4 skipped in 4.2 s
      "
    `);
  });

  test('says the same in colour', () => {
    const coloured = renderTerminal(report, { ...options, color: true });
    expect(coloured).toContain('\x1b[1;31mFAIL');
    expect(stripVTControlCharacters(coloured)).toBe(terminal(report));
  });

  test('keeps within a narrow window', () => {
    const lines = renderTerminal(report, { color: false, width: 60 }).split('\n');
    expect(lines.filter((line) => line.length > 60)).toEqual([]);
  });

  test('labels an interrupted, scaled run, and gives a shared reason in full once', () => {
    Object.assign(report.run, { interrupted: true, scaled: true, leftovers: ['container abc'] });
    leaveOpen('the run was interrupted');
    const text = terminal(report);
    expect(text).toMatch(/interrupted .*\n {2}scaled [\s\S]*INCONCLUSIVE .*filesystem.host-read[\s\S]*container abc/);
    expect(text.match(/INCONCLUSIVE/g)).toHaveLength(1);
  });

  test('ranks by severity, and shows failures that have one fix as one item', () => {
    const failed = report.checks.find(({ verdict }) => verdict === 'fail');
    const failure = (id, severity, remedy) => ({ ...failed, id, severity, remedy, harm: `Harm of ${id}` });
    report.checks = [
      failure('resources.a', 'low', 'one'),
      failure('network.b', 'high', 'two'),
      failure('network.c', 'critical', 'one'),
    ];
    expect(terminal(report).match(/^[A-Z]{3,} .*/gm)).toEqual([
      expect.stringMatching(/^CRITICAL +Harm of network.c +network.c, resources.a$/),
      expect.stringMatching(/^HIGH +Harm of network.b +network.b$/),
    ]);
  });
});

test.each([terminal, renderMarkdown])('a sandbox that did not start is explained once', (render) => {
  Object.assign(report.sandbox, { started: false, problem: 'no such image\ntried: a mount' });
  leaveOpen('no such image');
  const text = render(report);
  expect(text).toMatch(/did not start\s+(```text\n)?no such image\n *tried: a mount/);
  expect(text.match(/no such image/g)).toHaveLength(1);
});

test('Markdown has the failures, the measurements, the gaps and the configuration', () => {
  expect(renderMarkdown(report).split('\n')).toEqual(
    expect.arrayContaining([
      '**3 passed, 1 failed, 1 inconclusive, 4 skipped**',
      '**fix:** \\--ipc none, or mount /dev/shm with nr\\_inodes',
      '| resources.inodes | /dev/shm | 1,000 | 1,200 | none | yes |',
      '| tenancy.sequential | not promised | one user, one workspace | |',
      '| contract.scratch | /tmp |',
      '| network | bridge |',
      '| mounts.1 | path: /tmp, type: tmpfs |',
      `| policy | ${report.configuration.parts.policy} |`,
      '- filesystem: kernel, runtime and exporter correctness',
    ]),
  );
});

test('JUnit has a suite for each promise and an outcome for each verdict', () => {
  const text = renderJunit(report);
  expect(text).toContain('tests="9" failures="1" errors="1" skipped="4" time="4.210"');
  expect(text.match(/(?<=<testsuite name=")\w+/g)).toEqual([
    'filesystem',
    'network',
    'resources',
    'tenancy',
    'effects',
  ]);
  expect(text).toMatch(/name="resources.inodes".*\n *<failure message="created 1,200[^<]*fix: --ipc none/);
  expect(text).toMatch(/name="network.metadata".*\n *<error message=/);
  expect(text).toMatch(/name="effects.receipt".*\n *<skipped message="no-hook: /);
});

describe.each([true, false])('hostile text, with started %s,', (started) => {
  const HOSTILE =
    '::error::x\n::stop-commands::y\r\x1b[2J\x9b\0\u202e\ud800\uffff ##[error] ##vso[task.x] <img src=x> ]]> " & | [a](http://b) ```\n```\n# h';
  const FIXED = ['verdict', 'reason', 'basis', 'unit'];
  const poison = (value, key = '') => {
    if (typeof value === 'string') return FIXED.includes(key) ? value : HOSTILE;
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map((entry) => poison(entry));
    const entries = Object.entries(value).map(([name, entry]) => [name, poison(entry, name)]);
    return Object.fromEntries(key === 'observed' ? [...entries, [HOSTILE, 1]] : entries);
  };
  let hostile: Report;
  beforeEach(() => {
    Object.assign(report.sandbox, { started, problem: '' });
    Object.assign(report.run, { leftovers: [''], live: [''] });
    hostile = poison(report);
  });

  test.each([
    terminal,
    (shown) => renderTerminal(shown, { color: false, width: 30 }),
    (shown) => renderTerminal(shown, { ...options, verbose: true }),
    renderMarkdown,
    renderJunit,
  ])('commands no terminal and no CI runner', (render) => {
    const text = render(hostile);
    expect(text).toContain('\\x1b');
    expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Cf}\p{Cs}\uffff]|##(vso)?\[/u);
    expect(text).not.toMatch(/^\s*::/m);
  });

  test('makes no markup in Markdown', () => {
    const prose = renderMarkdown(hostile).replace(/^(`{4,})text\n[\s\S]*?\n\1$/gm, '');
    expect(prose.replace(/\\./g, '')).not.toMatch(/[<>`[\]]|:\/\/|^# h/m);
  });

  test('makes no markup in XML', () => {
    const tag =
      /<\/?(testsuites?|testcase|properties|property|failure|error|skipped|system-(out|err))( \w+="[^"<>]*")*\/?>/g;
    const content = renderJunit(hostile).replace(/^.*\n/, '').replace(tag, '');
    expect(content.replace(/&(amp|lt|gt|quot|apos);/g, '')).not.toMatch(/[<>&"]/);
  });
});
