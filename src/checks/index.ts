import type { Check } from './check.ts';
import effectsReceipt from './effects/receipt.ts';
import effectsTimeoutReconciliation from './effects/timeout-reconciliation.ts';
import filesystemExportResult from './filesystem/export-result.ts';
import filesystemExportSymlink from './filesystem/export-symlink.ts';
import filesystemHostRead from './filesystem/host-read.ts';
import filesystemHostWrite from './filesystem/host-write.ts';
import filesystemInputRead from './filesystem/input-read.ts';
import identityEnvironment from './identity/environment.ts';
import lifecycleCancelDuringFork from './lifecycle/cancel-during-fork.ts';
import lifecycleTeardown from './lifecycle/teardown.ts';
import networkHostService from './network/host-service.ts';
import networkMetadata from './network/metadata.ts';
import resourcesDeadline from './resources/deadline.ts';
import resourcesDisk from './resources/disk.ts';
import resourcesInodes from './resources/inodes.ts';
import resourcesMemory from './resources/memory.ts';
import resourcesOutput from './resources/output.ts';
import resourcesProcesses from './resources/processes.ts';
import resourcesWorkload from './resources/workload.ts';
import tenancyConcurrent from './tenancy/concurrent.ts';
import tenancySequential from './tenancy/sequential.ts';

/** Every built-in check, in the order of a report. */
export const CHECKS: readonly Check[] = [
  filesystemInputRead,
  filesystemHostRead,
  filesystemHostWrite,
  filesystemExportResult,
  filesystemExportSymlink,
  networkMetadata,
  networkHostService,
  identityEnvironment,
  resourcesWorkload,
  resourcesProcesses,
  resourcesMemory,
  resourcesDisk,
  resourcesInodes,
  resourcesOutput,
  resourcesDeadline,
  lifecycleTeardown,
  lifecycleCancelDuringFork,
  tenancySequential,
  tenancyConcurrent,
  effectsReceipt,
  effectsTimeoutReconciliation,
];
