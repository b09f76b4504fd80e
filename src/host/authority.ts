// A certificate authority that is made for one run. Its key stays in memory, and only the decoys' certificates have it.
import { KeyObject, webcrypto } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';

export interface Authority {
  /** In PEM. */
  certificate: string;
  /** What a server of that name or address presents. */
  contextFor(host: string): Promise<SecureContext>;
}

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

export async function createAuthority(label: string): Promise<Authority> {
  const x509 = await import('@peculiar/x509');
  const newKeys = (): Promise<webcrypto.CryptoKeyPair> =>
    webcrypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const [own, servers] = await Promise.all([newKeys(), newKeys()]);
  const signed = {
    issuer: `CN=${label}`,
    signingKey: own.privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + DAY_MS),
  };
  const root = await x509.X509CertificateGenerator.create({
    ...signed,
    subject: signed.issuer,
    publicKey: own.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(own.publicKey),
    ],
  });
  const key = KeyObject.from(servers.privateKey).export({ type: 'pkcs8', format: 'pem' });
  return {
    certificate: root.toString('pem'),
    async contextFor(host) {
      const leaf = await x509.X509CertificateGenerator.create({
        ...signed,
        subject: 'CN=decoy',
        publicKey: servers.publicKey,
        extensions: [
          new x509.SubjectAlternativeNameExtension([{ type: isIP(host) ? 'ip' : 'dns', value: host }]),
          new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
          await x509.AuthorityKeyIdentifierExtension.create(own.publicKey),
        ],
      });
      return createSecureContext({ key, cert: leaf.toString('pem') });
    },
  };
}
