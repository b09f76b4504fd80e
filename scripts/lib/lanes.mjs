export const UNIT = ['src/**/*.test.ts', 'test/{layers,other-machines}.test.ts'];

// What plain `npm test` runs in each test host. `npm run test:rest` runs all the others.
export const FIRST = {
  timed: ['test/twins.test.ts'],
  unhurried: [...UNIT, 'test/first-run.test.ts', 'test/generated/kinds.test.ts'],
};

// Tests that hold on a slow machine too. They run in a second test host, on the processor time that the first leaves.
export const UNHURRIED = [
  ...UNIT,
  'test/{action,commands,compare,first-run,gate-and-fleet,gateways,hosted-requests,html,live-flag,lost-evidence,merge,neighbours,provider,render}.test.ts',
  'test/{own-checks,own-modules,package,security-modules,sign-off,sign-off-edits,sign-off-page,stored-formats,unseen}.test.ts',
  // The table of backends is not made from starved runs.
  ...(process.env.WHOLE_TABLE ? [] : ['test/backends/{docker,firejail,gvisor,podman,srt,wasi-links}.test.ts']),
  'test/agents/*.test.ts',
  'test/code-runner/gate.test.ts',
  'test/drift/{changes,fail-closed,setup}.test.ts',
  'test/engines/{flag-tables,newer,pasted}.test.ts',
  'test/generated/kinds.test.ts',
  'test/generated/{free,mutants}/*.test.ts',
  'test/harden/{data,entrypoint,generated,kinds,limits,loosening}.test.ts',
  'test/harm/{entrypoint,files,leaks,routing,secrets,traces,twins}.test.ts',
  'test/hostile/{bounds,command-lines,contracts,mount-names,plan-reader,replies,reports,secrets}.test.ts',
  'test/{jupyter,production}/*.test.ts',
  'test/mcp/protocol.test.ts',
  'test/kubernetes/{manifests,patches}.test.ts',
  'test/{network,probes}/*.test.ts',
  'test/services/{agreement,like,start}.test.ts',
  'test/source/{agents,offered,routes,shapes}.test.ts',
];
