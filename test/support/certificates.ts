// Makes X.509 certificates with node:crypto alone, which can sign but has no encoder for them.
import { createPrivateKey, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isIPv4 } from 'node:net';

export interface Certificate {
  /** Both in PEM. */
  readonly cert: string;
  readonly key: string;
  readonly commonName: string;
}

export interface CertificateOptions {
  readonly commonName?: string;
  /** DNS names, IPv4 addresses, e-mail addresses and URIs. */
  readonly names?: readonly string[];
  readonly notBefore?: Date;
  readonly notAfter?: Date;
  /** Self-signed without one. */
  readonly issuer?: Certificate;
  readonly usage?: 'server' | 'client' | 'authority';
}

const DAY_MS = 86_400_000;

function der(tag: number, ...parts: Buffer[]) {
  const body = Buffer.concat(parts);
  const size = body.length;
  const length = size < 0x80 ? [size] : size < 0x100 ? [0x81, size] : [0x82, size >> 8, size & 0xff];
  return Buffer.concat([Buffer.from([tag, ...length]), body]);
}

const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const oid = (hex: string) => der(0x06, Buffer.from(hex, 'hex'));
const extension = (id: string, value: Buffer) => sequence(oid(id), der(0x04, value));
const subject = (name: string) => sequence(der(0x31, sequence(oid('550403'), der(0x0c, Buffer.from(name)))));

function time(date: Date) {
  const digits = `${date.toISOString().replace(/\D/g, '').slice(0, 14)}Z`;
  return date.getUTCFullYear() < 2050 ? der(0x17, Buffer.from(digits.slice(2))) : der(0x18, Buffer.from(digits));
}

function alternativeName(name: string) {
  if (isIPv4(name)) return der(0x87, Buffer.from(name.split('.').map(Number)));
  return der(name.includes('://') ? 0x86 : name.includes('@') ? 0x81 : 0x82, Buffer.from(name));
}

/** By default a server's certificate for localhost and 127.0.0.1, valid from yesterday for 30 days. */
export function makeCertificate(options: CertificateOptions = {}): Certificate {
  const { usage = 'server', issuer, commonName = `${usage}-${randomBytes(4).toString('hex')}` } = options;
  const { names = usage === 'server' ? ['localhost', '127.0.0.1'] : [] } = options;
  const { notBefore = new Date(Date.now() - DAY_MS), notAfter = new Date(Date.now() + 30 * DAY_MS) } = options;
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });

  const extensions = [
    usage === 'authority'
      ? extension('551d13', sequence(der(0x01, Buffer.from([0xff]))))
      : extension('551d25', sequence(oid(usage === 'server' ? '2b06010505070301' : '2b06010505070302'))),
  ];
  if (names.length > 0) extensions.push(extension('551d11', sequence(...names.map(alternativeName))));
  const ecdsaWithSha256 = sequence(oid('2a8648ce3d040302'));
  const body = sequence(
    der(0xa0, der(0x02, Buffer.from([2]))),
    der(0x02, Buffer.from([1]), randomBytes(8)),
    ecdsaWithSha256,
    subject(issuer?.commonName ?? commonName),
    sequence(time(notBefore), time(notAfter)),
    subject(commonName),
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(...extensions)),
  );
  const signature = sign('sha256', body, issuer ? createPrivateKey(issuer.key) : privateKey);
  const base64 = sequence(body, ecdsaWithSha256, der(0x03, Buffer.from([0]), signature)).toString('base64');
  return {
    cert: `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, '$&\n')}-----END CERTIFICATE-----\n`,
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    commonName,
  };
}

export function makeAuthority(options: CertificateOptions = {}): Certificate {
  return makeCertificate({ ...options, usage: 'authority' });
}

/** Dates for a certificate that ran out yesterday. */
export function expired() {
  return { notBefore: new Date(Date.now() - 366 * DAY_MS), notAfter: new Date(Date.now() - DAY_MS) };
}
