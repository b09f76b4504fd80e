// A hosted sandbox through its SDK. Put your vendor's in place of this one.
import { basename } from 'node:path';
import { Client } from '../../fixtures/service/sdk.mjs';

/** @type {import('sandproof').SandboxModule} */
export default {
  async run({ id, tenant, words, probe, options, signal, stdout, stderr }) {
    const client = new Client(options);
    try {
      return await client.exec(words, {
        id,
        tenant,
        files: probe ? { [basename(probe.path)]: probe.bytes } : {},
        signal,
        onStdout: stdout,
        onStderr: stderr,
      });
    } finally {
      // Also after an error or an abort, so that nothing stays behind to be billed.
      await client.kill(id);
    }
  },

  cancel: ({ id, options }) => new Client(options).kill(id),
};
