// The files from which node.sh starts a node.
import { copyFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PAUSE_IMAGE } from './images.ts';

export const BRIDGE = 'pods0';
export const ADDRESS = '10.88.0.1';

export interface NodeSetting {
  name: string;
  podPidsLimit: number;
}

const containerd = (folder: string) => `version = 2
root = "${folder}/containerd"
state = "${folder}/state"
disabled_plugins = ["io.containerd.internal.v1.opt"]
[grpc]
address = "${folder}/containerd.sock"
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "${PAUSE_IMAGE}:latest"
restrict_oom_score_adj = true
disable_apparmor = true
[plugins."io.containerd.grpc.v1.cri".cni]
bin_dir = "${folder}/plugins"
conf_dir = "${folder}/networks"
`;

const network = (index: number) => ({
  cniVersion: '0.4.0',
  name: 'pods',
  plugins: [
    {
      type: 'bridge',
      bridge: BRIDGE,
      ipam: {
        type: 'host-local',
        routes: [{ dst: '0.0.0.0/0' }],
        ranges: [
          [
            {
              subnet: '10.88.0.0/16',
              gateway: ADDRESS,
              rangeStart: `10.88.${index + 1}.1`,
              rangeEnd: `10.88.${index + 1}.250`,
            },
          ],
        ],
      },
    },
    { type: 'enforcer' },
  ],
});

export function writeNode(folder: string, cgroupRoot: string, index: number, { podPidsLimit }: NodeSetting) {
  const kubelet = {
    apiVersion: 'kubelet.config.k8s.io/v1beta1',
    kind: 'KubeletConfiguration',
    address: ADDRESS,
    port: 10_260 + index,
    healthzPort: 0,
    authentication: { anonymous: { enabled: true }, webhook: { enabled: false } },
    authorization: { mode: 'AlwaysAllow' },
    containerRuntimeEndpoint: `unix://${folder}/containerd.sock`,
    cgroupDriver: 'cgroupfs',
    cgroupRoot,
    podPidsLimit,
    podLogsDir: join(folder, 'logs'),
    volumePluginDir: join(folder, 'volume-plugins'),
    // An emptyDir is measured this often, and not once a minute.
    volumeStatsAggPeriod: '1s',
    resolvConf: '',
    evictionHard: {},
    imageGCHighThresholdPercent: 100,
    oomScoreAdj: 0,
    failSwapOn: false,
    makeIPTablesUtilChains: false,
  };
  for (const part of ['plugins', 'networks']) mkdirSync(join(folder, part));
  for (const plugin of ['bridge', 'host-local', 'loopback'])
    cpSync(join('/usr/lib/cni', plugin), join(folder, 'plugins', plugin));
  copyFileSync(new URL('enforcer.sh', import.meta.url), join(folder, 'plugins/enforcer'));
  writeFileSync(join(folder, 'networks/pods.conflist'), JSON.stringify(network(index)));
  writeFileSync(join(folder, 'containerd.toml'), containerd(folder));
  writeFileSync(join(folder, 'kubelet.json'), JSON.stringify(kubelet));
}
