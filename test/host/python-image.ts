// An image of Debian's own Python, made from this machine's packages because the test host can reach no registry.
import { execFileSync } from 'node:child_process';
import { BUSYBOX_IMAGE } from './index.ts';

const NAME = 'sandproof-test/python';

const BUILD = `set -eu
  root=$(mktemp -d) && trap 'rm -rf "$root"' EXIT && chmod 755 "$root"
  python=$(readlink -f /usr/bin/python3) && library=/usr/lib/$(basename "$python")
  needed=$(ldd "$python" "$library"/lib-dynload/*.so | grep -o '/[^ ]* (' | tr -d ' (' | sort -u)
  base=$(docker create "$1") && docker export "$base" | tar -x -C "$root" && docker rm "$base"
  tar -ch --exclude='config-*' --exclude=test --exclude=sitecustomize.py /usr/bin/python3 "$library" $needed |
    tar -x -C "$root"
  /usr/bin/python3 -m zipfile -e /usr/share/python-wheels/pip-*.whl "$root/usr/lib/python3/dist-packages"
  /usr/bin/python3 -m compileall -q "$root/usr/lib/python3/dist-packages"
  tar -C "$root" -c . | docker import - "$0"`;

/** Builds it on first use, and gives its name. It has pip, and busybox for a shell. */
export function pythonImage(): string {
  if (execFileSync('docker', ['images', '--quiet', NAME]).length === 0)
    execFileSync('sh', ['-c', BUILD, NAME, BUSYBOX_IMAGE], { stdio: 'pipe' });
  return NAME;
}
