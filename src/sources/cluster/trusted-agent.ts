import { X509Certificate } from 'node:crypto';
import { existsSync } from 'node:fs';
import { Agent, type RequestOptions } from 'node:https';
import { isIP } from 'node:net';
import type { Duplex } from 'node:stream';
import { checkServerIdentity, connect } from 'node:tls';
import { readTextFile } from '../text-file.ts';

export interface Trust {
  /** PEM files. One that is missing or unreadable adds nothing. */
  readonly files: readonly string[];
  /** A name that the certificate may carry in place of the host that we connect to. */
  readonly alias: string | undefined;
  /** What to do about a certificate that is refused. */
  readonly remedy: string;
}

function certificatesIn(file: string): X509Certificate[] {
  try {
    const blocks = existsSync(file)
      ? readTextFile(file).match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g)
      : [];
    return (blocks ?? []).map((block) => new X509Certificate(block));
  } catch {
    return [];
  }
}

/**
 * Hands a connection to a request only once the peer is verified, so that nothing, and no token, is sent before.
 * A peer is trusted when its chain and name check out, or when its certificate is itself in one of the files: the
 * kubelet goes on serving its self-signed one after that has expired. The files are read for each new connection.
 */
export class TrustedAgent extends Agent {
  private readonly trust: () => Trust;
  private readonly handshakeSeconds: number;

  constructor(trust: () => Trust, handshakeSeconds: number) {
    super({ keepAlive: true, maxFreeSockets: 2 });
    this.trust = trust;
    this.handshakeSeconds = handshakeSeconds;
  }

  override createConnection(options: RequestOptions, done: (error: Error | null, socket: Duplex) => void): undefined {
    const { files, alias, remedy } = this.trust();
    const trusted = files.flatMap(certificatesIn);
    const host = options.host ?? '';
    const socket = connect({
      host,
      port: Number(options.port),
      servername: isIP(host) ? undefined : host,
      // Even when empty, this replaces the public authorities.
      ca: trusted.map(String),
      // The verdict is given below.
      rejectUnauthorized: false,
      checkServerIdentity: (_, peer) => checkServerIdentity(host, peer) && checkServerIdentity(alias ?? host, peer),
    });
    const timer = setTimeout(() => socket.destroy(new Error('no TLS handshake in time')), this.handshakeSeconds * 1000);
    const fail = (error: Error): void => {
      clearTimeout(timer);
      done(error, socket);
    };
    socket.once('error', fail).once('secureConnect', () => {
      const leaf = socket.getPeerX509Certificate();
      if (!socket.authorized && !trusted.some((certificate) => leaf?.raw.equals(certificate.raw))) {
        const reason = String(socket.authorizationError);
        socket.destroy(new Error(`its certificate is not trusted (${reason}) by ${files.join(' or ')}; ${remedy}`));
        return;
      }
      clearTimeout(timer);
      done(null, socket.off('error', fail));
    });
    return undefined;
  }
}
