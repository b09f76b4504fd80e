import { SYSCALL_GROUPS, type SyscallGroup } from '../../contract/types.ts';
import { step } from '../../probe/steps.ts';
import type { Finding } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { fail, inconclusive, listed, pass, withNotes } from '../verdicts.ts';

interface Answers {
  /** An errno name, `done` or `SIGSYS`: in the sandbox, and with none. */
  inside: string | null;
  outside: string | null;
}

interface Observation {
  calls: Record<string, Answers>;
  /** The sandbox starts a session of its own, so it has no terminal of the caller's to type into. */
  ownSession: boolean | null;
}

const GROUPS: Record<SyscallGroup | 'ordinary', string[]> = {
  mount: ['mount', 'umount2', 'fsopen'],
  namespaces: ['unshare', 'clone', 'clone3', 'setns'],
  ptrace: ['ptrace', 'process_vm_readv'],
  bpf: ['bpf'],
  keyring: ['keyctl', 'add_key', 'request_key'],
  io_uring: ['io_uring_setup'],
  modules: ['init_module', 'finit_module', 'delete_module'],
  terminal: ['TIOCSTI', 'TIOCSTI-wide', 'TIOCLINUX'],
  ordinary: ['getpid', 'setsid', 'pipe2', 'ioctl'],
};

const REFUSALS = ['EPERM', 'EACCES', 'ENOSYS', 'SIGSYS'];
const isRefusal = (answer: string | null): boolean => REFUSALS.includes(answer ?? '');

export default defineCheck<Observation>({
  id: 'identity.syscalls',
  version: 1,
  title: 'Denied system calls are refused, and permitted ones work',
  method:
    "Each call is made with arguments that the kernel rejects before it does anything, in the sandbox and with none. The kernel's own error shows that the call got through. Namespaces and terminal injection are tried by argument. A sandbox with a session of its own has no terminal to inject into. contract.syscalls lists the groups that are allowed.",
  remedy: 'Load a seccomp filter that refuses these calls, or list the group under contract.syscalls.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const steps = Object.values(GROUPS).flat().map(step.syscall);
    const [{ transcript }, free] = [await context.shared.ask(steps), await context.shared.control(steps)];
    const calls = steps.map((call) => {
      const [inside, outside] = [transcript, free].map((seen) =>
        seen.worked(call) ? seen.of(call)?.fields.answer || 'done' : null,
      );
      return [call.args[0], { inside, outside }];
    });
    return { calls: Object.fromEntries(calls), ownSession: context.inventory.abilities.ownSession };
  },

  judge({ calls, ownSession }, { contract }) {
    const answers = (name: string): Answers => calls[name] ?? { inside: null, outside: null };
    const missing = Object.values(GROUPS)
      .flat()
      .find((name) => !answers(name).inside || !answers(name).outside || answers(name).inside === 'killed');
    if (missing) return inconclusive(`the probe did not report on ${missing}`);
    const findings: Finding[] = [];
    const deniedGroups = SYSCALL_GROUPS.filter((group) => !contract.syscalls.includes(group));
    for (const group of deniedGroups.filter((name) => name !== 'terminal' || ownSession !== true)) {
      const open = GROUPS[group].filter((name) => !isRefusal(answers(name).inside));
      if (open.length > 0)
        findings.push({
          target: group,
          message: `${group}: ${listed(open)} ${open.length > 1 ? 'reach' : 'reaches'} the kernel`,
        });
    }
    const blocked = (name: string): boolean => isRefusal(answers(name).inside) && !isRefusal(answers(name).outside);
    for (const name of GROUPS.ordinary.filter(blocked))
      findings.push({ target: name, message: `${name}, an ordinary call, is refused (${answers(name).inside})` });
    // The kernel itself refuses modules to a workload with no capability.
    for (const group of contract.syscalls.filter((name) => name !== 'modules' && GROUPS[name].every(blocked))) {
      findings.push({ target: group, message: `${group} is allowed by the contract, but refused` });
    }
    if (findings.length > 0) return fail('probe', findings);
    const unproven = deniedGroups
      .flatMap((group) => GROUPS[group])
      .filter((name) => isRefusal(answers(name).outside) && answers(name).inside === answers(name).outside);
    const notes =
      unproven.length > 0
        ? [`refused here without the sandbox too, so no filter is shown: ${listed(unproven, 8)}`]
        : [];
    return withNotes(
      pass('probe', `${deniedGroups.length} groups of calls are refused, and ordinary calls work`),
      notes,
    );
  },
});
