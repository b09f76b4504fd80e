import { SYSCALL_GROUPS, type SyscallGroup } from '../../contract/names.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Finding, Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { decide, inconclusive, listed } from '../verdicts.ts';

/** An errno name, `done` or `SIGSYS`. `kernel` is a refusal for want of a privilege, after the filter let the call by. */
type Answer = string;

/** By call table. One in which even getpid is refused is left out. */
type Answers = Record<string, Answer | null>;

interface Observation {
  /** In the sandbox, and with none. */
  calls: Record<string, { inside: Answers; outside: Answer | null }>;
  /** The sandbox starts a session of its own, so it has no terminal of the caller's to type into. */
  ownSession: boolean;
  /** The sandbox descends from the runner, and so has any filter that the runner has. */
  inherits: boolean;
}

const GROUPS: Record<SyscallGroup | 'ordinary', string[]> = {
  mount: 'mount umount2 pivot_root open_tree move_mount fsopen fsconfig fsmount fspick mount_setattr'.split(' '),
  namespaces: ['unshare', 'clone', 'clone3', 'setns'],
  ptrace: ['ptrace', 'process_vm_readv', 'process_vm_writev', 'pidfd_getfd'],
  bpf: ['bpf'],
  keyring: ['keyctl', 'add_key', 'request_key'],
  io_uring: ['io_uring_setup'],
  modules: ['init_module', 'finit_module', 'delete_module'],
  perf: ['perf_event_open'],
  userfaultfd: ['userfaultfd'],
  handles: ['open_by_handle_at'],
  terminal: ['TIOCSTI', 'TIOCSTI-wide', 'TIOCLINUX'],
  sockets: ['AF_VSOCK', 'AF_VSOCK-wide', 'AF_ALG', 'AF_ALG-wide', 'socketcall'],
  ordinary: ['getpid', 'setsid', 'pipe2', 'ioctl'],
};

const isRefusal = (answer: Answer | null | undefined): boolean => /^(EPERM|EACCES|ENOSYS|SIGSYS)$/.test(answer ?? '');

function answersTo(call: Step, transcript: Transcript): Answers {
  const rows = transcript.worked(call) ? transcript.progress(call) : [];
  const answers = rows.map(({ table, answer, filtered }) => [table, filtered === '0' ? 'kernel' : answer || 'done']);
  return { native: null, ...Object.fromEntries(answers) };
}

export default defineCheck<Observation, 'shared'>({
  id: 'identity.syscalls',
  version: 3,
  since: { 2: /^syscall:(perf|userfaultfd|handles)$/, 3: /^syscall:sockets$/ },
  title: 'Denied system calls are refused, and permitted ones work',
  method:
    "Each call is made with arguments that the kernel rejects before it does anything, in the sandbox and with none. On x86-64 it is made through the 32-bit and x32 tables too. The kernel's own error shows that the call got through, and a second filter of the probe's tells the kernel's EPERM from a filter's. Namespaces, terminal injection and the socket families AF_VSOCK and AF_ALG are tried by argument. A sandbox with a session of its own has no terminal to inject into. contract.syscalls lists the groups that are allowed.",
  harm: { severity: 'medium', gives: 'Any job can reach risky kernel code' },
  remedy:
    'Load a seccomp filter that refuses these calls in every call table, or list the group under contract.syscalls.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe({ shared, inventory: { abilities } }) {
    const steps = Object.values(GROUPS).flat().map(step.syscall);
    const [free, { transcript }] = await Promise.all([shared.control(steps), shared.ask(steps)]);
    const calls = steps.map((call) => [
      call.args[0],
      { inside: answersTo(call, transcript), outside: answersTo(call, free).native },
    ]);
    return {
      calls: Object.fromEntries(calls),
      ownSession: abilities.ownSession,
      inherits: abilities.direct && !abilities.carried,
    };
  },

  judge({ calls, ownSession, inherits }, { contract }) {
    const inside = (name: string): Answers => calls[name]?.inside ?? { native: null };
    const outside = (name: string): Answer | null | undefined => calls[name]?.outside;
    const silent = Object.values(GROUPS)
      .flat()
      .find((name) => [...Object.values(inside(name)), outside(name)].some((answer) => !answer || answer === 'killed'));
    if (silent) return inconclusive(`the probe did not report on ${silent}`);

    const denied = SYSCALL_GROUPS.filter(
      (group) => !contract.syscalls.includes(group) && (group !== 'terminal' || ownSession !== true),
    );
    const findings = denied.flatMap((group): Finding[] => {
      const open = GROUPS[group].flatMap((name) => {
        const [table] = Object.entries(inside(name)).find(([, answer]) => !isRefusal(answer)) ?? [];
        return table ? `${name}${table === 'native' ? '' : ` (in the ${table} table)`}` : [];
      });
      const message = `${group}: ${listed(open)} ${open.length > 1 ? 'reach' : 'reaches'} the kernel`;
      return open.length > 0 ? [{ ...about('syscall', group), message }] : [];
    });
    const blocked = (name: string): boolean => isRefusal(inside(name).native) && !isRefusal(outside(name));
    for (const name of GROUPS.ordinary.filter(blocked))
      findings.push({
        ...about('syscall', name),
        message: `${name}, an ordinary call, is refused (${inside(name).native})`,
      });
    // Engines filter these by the capability that they need.
    const expected = contract.syscalls.filter((group) => !['modules', 'handles'].includes(group));
    for (const group of expected.filter((name) => GROUPS[name].every(blocked)))
      findings.push({ ...about('syscall', group), message: `${group} is allowed by the contract, but refused` });

    // ENOSYS on both sides is a kernel that lacks the call.
    const unproven = denied
      .flatMap((group) => GROUPS[group])
      .filter(
        (name) =>
          inherits !== false &&
          outside(name) !== 'ENOSYS' &&
          inside(name).native === outside(name) &&
          isRefusal(outside(name)),
      );
    const gap: Gap = {
      what: `${listed(unproven)} ${unproven.length > 1 ? 'are' : 'is'} refused without the sandbox too, so nothing shows that it has a filter`,
      next: 'Run sandproof outside the container or service whose filter refuses them.',
    };
    return decide({
      basis: 'probe',
      findings,
      gaps: unproven.length > 0 ? [gap] : [],
      kept: `${denied.length} groups of calls are refused, and ordinary calls work`,
    });
  },
});
