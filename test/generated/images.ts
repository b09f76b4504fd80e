// Variants of the busybox image.
import { execaSync } from 'execa';
import { BUSYBOX_IMAGE } from '../host/index.ts';

const made = new Set<string>();

function derived(name: string, script: string, change = 'CMD ["sh"]') {
  const image = `sandproof-test/${name}`;
  if (made.has(name)) return image;
  const id = execaSync('docker', ['create', '--network=none', BUSYBOX_IMAGE, 'sh', '-c', script]).stdout;
  execaSync('docker', ['start', '--attach', id]);
  execaSync('docker', ['commit', '--change', change, id, image]);
  execaSync('docker', ['rm', id]);
  made.add(name);
  return image;
}

export const withEntrypoint = () => derived('entrypoint', 'true', 'ENTRYPOINT ["env"]');

/** /opt/a, and /opt/a/b below it, can be entered but not listed. What lies in them has these modes. */
export const withClosedFolder = (folder: string, file: string) =>
  derived(
    `closed-${folder}-${file}`,
    `mkdir -p /opt/a/b/drop; echo x >/opt/a/b/file; chmod ${folder} /opt/a/b/drop; chmod ${file} /opt/a/b/file; chmod 711 /opt/a /opt/a/b`,
  );

/** A folder of mode 555 that belongs to this uid. */
export const withOwnedFolder = (uid: number) => derived(`owned-${uid}`, `mkdir -m 555 /app; chown ${uid} /app`);
