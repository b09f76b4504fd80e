// sandproof as a library.
export { type CheckDescription, describeChecks } from './checks/describe.ts';
export type { ContractDocument } from './contract/document.ts';
export type { Budget, Contract, Limits, PromiseName } from './contract/types.ts';
export { UsageError } from './errors.ts';
export type * from './evidence/report.ts';
export { exitCodeOf } from './evidence/status.ts';
export { writeReport } from './evidence/write.ts';
export { renderJunit } from './formats/junit.ts';
export { renderMarkdown } from './formats/markdown.ts';
export { renderTerminal } from './formats/terminal.ts';
export { type Cleaned, clean } from './runner/clean.ts';
export { type PlannedCheck, plan, type RunPlan } from './runner/plan.ts';
export { type Progress, type RunOptions, run } from './runner/run.ts';
