// The test images, handed from the test host's Docker to the nodes, and the image that holds a pod's namespaces.
import { join } from 'node:path';
import { execa } from 'execa';
import { BUSYBOX_IMAGE, EMPTY_IMAGE } from '../host/index.ts';

/** Busybox with a /root that only root may enter, as most images have. */
export const PAUSE_IMAGE = 'sandproof-test/pause';
const PAUSE = 'ENTRYPOINT ["/bin/sh", "-c", "trap exit TERM; sleep 86400 & wait"]';

export async function saveImages(folder: string) {
  const container = 'pause';
  await execa`docker run --name ${container} --network none ${BUSYBOX_IMAGE} mkdir -m 700 /root`;
  await execa`docker commit --change ${PAUSE} --change ${'CMD []'} ${container} ${PAUSE_IMAGE}`;
  await execa`docker save --output ${join(folder, 'images.tar')} ${BUSYBOX_IMAGE} ${EMPTY_IMAGE} ${PAUSE_IMAGE}`;
  await execa`docker rm ${container}`;
  await execa`docker rmi ${PAUSE_IMAGE}`;
}
