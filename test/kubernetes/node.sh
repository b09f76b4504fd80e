#!/bin/sh
# node.sh FOLDER NAME ADDRESS
# One node, in a mount namespace of its own: containerd, and a kubelet that can change nothing of the machine.
set -eu
folder=$1 name=$2 address=$3

# Only what is mounted in the node's folder shows on the test host, as a real node's mounts do on its own.
findmnt --list --noheadings --output TARGET | while read -r point; do
  [ "$point" = "$folder" ] || mount --make-slave "$point" 2>/dev/null || true
done
for point in / /proc /dev /run; do
  if findmnt --noheadings --output PROPAGATION --mountpoint "$point" | tail -n 1 | grep shared; then exit 1; fi
done

for part in kernel vm fs; do mount --bind -o ro "/proc/sys/$part" "/proc/sys/$part"; done
# The kubelet writes these unless they already hold what it wants.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
  standin=$folder/$(basename "${setting%=*}")
  echo "${setting#*=}" >"$standin"
  mount --bind "$standin" "/proc/sys/${setting%=*}"
done
mount --bind /dev/null /dev/kmsg
for private in /var/lib /var/log /run/containerd /run/netns; do mount -t tmpfs -o mode=755 tmpfs "$private"; done

containerd --config "$folder/containerd.toml" &
until [ -S "$folder/containerd.sock" ]; do sleep 0.05; done
ctr --address "$folder/containerd.sock" --namespace k8s.io images import "$folder/../images.tar"
until [ -e "$folder/../api-ready" ]; do sleep 0.05; done
exec kubelet --config "$folder/kubelet.json" --kubeconfig "$folder/../admin.json" --root-dir "$folder/kubelet" \
  --cert-dir "$folder/pki" --hostname-override "$name" --node-ip "$address" --node-labels pool=sandboxes
