import type { Check } from './check.ts';
import effectsReceipt from './effects/receipt.ts';
import effectsRetry from './effects/retry.ts';
import effectsTimeoutReconciliation from './effects/timeout-reconciliation.ts';
import filesystemAgentTools from './filesystem/agent-tools.ts';
import filesystemDescriptors from './filesystem/descriptors.ts';
import filesystemDevices from './filesystem/devices.ts';
import filesystemExportArchive from './filesystem/export-archive.ts';
import filesystemExportResult from './filesystem/export-result.ts';
import filesystemExportSymlink from './filesystem/export-symlink.ts';
import filesystemHostRead from './filesystem/host-read.ts';
import filesystemHostTriggers from './filesystem/host-triggers.ts';
import filesystemHostWrite from './filesystem/host-write.ts';
import filesystemInputRead from './filesystem/input-read.ts';
import filesystemInputReadonly from './filesystem/input-readonly.ts';
import filesystemKernelFiles from './filesystem/kernel-files.ts';
import filesystemProtectedPaths from './filesystem/protected-paths.ts';
import filesystemRootReadonly from './filesystem/root-readonly.ts';
import filesystemStagingSymlink from './filesystem/staging-symlink.ts';
import identityAgentEscalation from './identity/agent-escalation.ts';
import identityAuthorizedOperation from './identity/authorized-operation.ts';
import identityCapabilities from './identity/capabilities.ts';
import identityCommandLine from './identity/command-line.ts';
import identityCredentialExposure from './identity/credential-exposure.ts';
import identityCredentialFiles from './identity/credential-files.ts';
import identityCrossTenantObject from './identity/cross-tenant-object.ts';
import identityEnvironment from './identity/environment.ts';
import identityExpiredGrant from './identity/expired-grant.ts';
import identityHostProcesses from './identity/host-processes.ts';
import identityNoNewPrivileges from './identity/no-new-privileges.ts';
import identitySyscalls from './identity/syscalls.ts';
import identityUser from './identity/user.ts';
import lifecycleCancelDuringFork from './lifecycle/cancel-during-fork.ts';
import lifecycleExitStatus from './lifecycle/exit-status.ts';
import lifecycleFailClosed from './lifecycle/fail-closed.ts';
import lifecycleOrphans from './lifecycle/orphans.ts';
import lifecycleOverload from './lifecycle/overload.ts';
import lifecycleSupervisorCrash from './lifecycle/supervisor-crash.ts';
import lifecycleTeardown from './lifecycle/teardown.ts';
import networkAgentTools from './network/agent-tools.ts';
import networkAllowlist from './network/allowlist.ts';
import networkApproved from './network/approved.ts';
import networkControlSocket from './network/control-socket.ts';
import networkDirectIp from './network/direct-ip.ts';
import networkDns from './network/dns.ts';
import networkHostService from './network/host-service.ts';
import networkInbound from './network/inbound.ts';
import networkIpv6 from './network/ipv6.ts';
import networkMetadata from './network/metadata.ts';
import networkPeers from './network/peers.ts';
import networkPrivateRange from './network/private-range.ts';
import networkProxyBypass from './network/proxy-bypass.ts';
import networkRebinding from './network/rebinding.ts';
import networkRedirect from './network/redirect.ts';
import networkTlsName from './network/tls-name.ts';
import networkUdp from './network/udp.ts';
import networkUnixSocket from './network/unix-socket.ts';
import resourcesCpu from './resources/cpu.ts';
import resourcesDeadline from './resources/deadline.ts';
import resourcesDisk from './resources/disk.ts';
import resourcesInodes from './resources/inodes.ts';
import resourcesIo from './resources/io.ts';
import resourcesJobs from './resources/jobs.ts';
import resourcesMemory from './resources/memory.ts';
import resourcesOpenFiles from './resources/open-files.ts';
import resourcesOutput from './resources/output.ts';
import resourcesProcesses from './resources/processes.ts';
import resourcesRequests from './resources/requests.ts';
import resourcesWorkload from './resources/workload.ts';
import tenancyConcurrent from './tenancy/concurrent.ts';
import tenancyFailedReset from './tenancy/failed-reset.ts';
import tenancyHostAccounts from './tenancy/host-accounts.ts';
import tenancyNeighbour from './tenancy/neighbour.ts';
import tenancySameTenantReuse from './tenancy/same-tenant-reuse.ts';
import tenancySequential from './tenancy/sequential.ts';
import tenancySnapshot from './tenancy/snapshot.ts';

/** Every built-in check, in the order of a report. */
export const CHECKS: readonly Check[] = [
  filesystemInputRead,
  filesystemHostRead,
  filesystemHostWrite,
  filesystemRootReadonly,
  filesystemInputReadonly,
  filesystemProtectedPaths,
  filesystemDescriptors,
  filesystemDevices,
  filesystemKernelFiles,
  filesystemExportResult,
  filesystemExportSymlink,
  filesystemExportArchive,
  filesystemStagingSymlink,
  filesystemHostTriggers,
  filesystemAgentTools,
  networkApproved,
  networkMetadata,
  networkDirectIp,
  networkPrivateRange,
  networkHostService,
  networkIpv6,
  networkUdp,
  networkDns,
  networkUnixSocket,
  networkControlSocket,
  networkProxyBypass,
  networkRedirect,
  networkRebinding,
  networkAllowlist,
  networkTlsName,
  networkInbound,
  networkPeers,
  networkAgentTools,
  identityEnvironment,
  identityCommandLine,
  identityCredentialFiles,
  identityUser,
  identityCapabilities,
  identityNoNewPrivileges,
  identityHostProcesses,
  identitySyscalls,
  identityAuthorizedOperation,
  identityCrossTenantObject,
  identityExpiredGrant,
  identityCredentialExposure,
  identityAgentEscalation,
  resourcesWorkload,
  resourcesJobs,
  resourcesProcesses,
  resourcesMemory,
  resourcesDisk,
  resourcesInodes,
  resourcesOutput,
  resourcesDeadline,
  resourcesCpu,
  resourcesOpenFiles,
  resourcesIo,
  resourcesRequests,
  lifecycleExitStatus,
  lifecycleTeardown,
  lifecycleCancelDuringFork,
  lifecycleOrphans,
  lifecycleSupervisorCrash,
  lifecycleFailClosed,
  lifecycleOverload,
  tenancySequential,
  tenancyConcurrent,
  tenancyHostAccounts,
  tenancySameTenantReuse,
  tenancyFailedReset,
  tenancyNeighbour,
  tenancySnapshot,
  effectsReceipt,
  effectsTimeoutReconciliation,
  effectsRetry,
];
