import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type Server as TlsServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import type { Capture } from './capture.ts';

/** Stands in every wrong answer, so that a test can see whether any of one was passed on. */
export const SECRET = 'secret-from-the-kubelet';

export type Behaviour = (response: ServerResponse) => void;

const reply =
  (status: number, body: string, headers = {}): Behaviour =>
  (response) =>
    void response.writeHead(status, headers).end(body);

function endless(response: ServerResponse) {
  const chunk = Buffer.alloc(256 * 1024, `"${SECRET}",`);
  const pour = () => {
    while (!response.destroyed && response.write(chunk));
  };
  response.on('drain', pour).write('[');
  pour();
}

function trickle(response: ServerResponse) {
  const timer = setInterval(() => response.write(' '), 20);
  response.on('close', () => clearInterval(timer)).write('{');
}

export const MISBEHAVIOURS = {
  'never answers': () => {},
  'hangs after the headers': (response) => response.flushHeaders(),
  trickles: trickle,
  'resets the connection': (response) => void response.socket?.destroy(),
  'stops halfway': (response) => void response.write(`{"a":"${SECRET}`, () => response.socket?.destroy()),
  'is not HTTP': (response) => void response.socket?.end(`SSH-2.0-${SECRET}\r\n`),
  401: reply(401, SECRET),
  403: reply(403, SECRET),
  404: reply(404, SECRET),
  500: reply(500, SECRET),
  redirects: reply(302, '', { location: `/${SECRET}` }),
  'sends nothing': reply(200, ''),
  'sends HTML': reply(200, `<html><body>${SECRET}</body></html>`, { 'content-type': 'text/html' }),
  'sends null': reply(200, 'null'),
  'sends the wrong shape': reply(200, JSON.stringify({ kubeletconfig: SECRET, items: SECRET, node: [SECRET] })),
  'sends deep nesting': reply(200, '['.repeat(200_000) + ']'.repeat(200_000)),
  'sends an endless body': endless,
} satisfies Record<string, Behaviour>;

export type Misbehaviour = keyof typeof MISBEHAVIOURS;

export interface KubeletOptions {
  /** Serves https with this. */
  tls?: { cert: string; key: string };
  port?: number;
}

/**
 * Serves a capture on loopback as its kubelet did, and also its Node and pods as an API server would.
 * Answers are made from the capture at each request, so they follow changes to it.
 */
export async function startKubelet(
  capture: Pick<Capture, 'configz' | 'pods' | 'summary' | 'node'>,
  options: KubeletOptions = {},
) {
  const server = options.tls ? createTlsServer(options.tls) : createServer();
  server.keepAliveTimeout = 90_000;
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => sockets.add(socket.on('close', () => sockets.delete(socket))));
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  let fault: { behaviour: Behaviour; paths: string[] } | undefined;

  const kubelet = {
    port,
    url: `${options.tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    /** When set, any other bearer token gets 401. */
    token: undefined as string | undefined,
    requests: [] as { path: string; url: string; authorization: string | undefined; at: number }[],
    count: (path: string) => kubelet.requests.filter((request) => request.path === path).length,
    connections: () => sockets.size,
    /** On the given paths, or on all. */
    misbehave(how: Misbehaviour | Behaviour, ...paths: string[]) {
      fault = { behaviour: typeof how === 'function' ? how : MISBEHAVIOURS[how], paths };
    },
    behave() {
      fault = undefined;
    },
    dropConnections() {
      for (const socket of sockets) socket.destroy();
    },
    /** As at a restart, the open connections go too. */
    changeCertificate(tls: { cert: string; key: string }) {
      (server as TlsServer).setSecureContext(tls);
      kubelet.dropConnections();
    },
    async stop() {
      const closed = new Promise((resolve) => server.close(resolve));
      kubelet.dropConnections();
      await closed;
    },
    /** Listens again, after `stop`, on the same port. */
    async start() {
      await once(server.listen(port, '127.0.0.1'), 'listening');
    },
  };

  server.on('request', ({ url = '', headers: { authorization } }: IncomingMessage, response: ServerResponse) => {
    const [path = ''] = url.split('?');
    kubelet.requests.push({ path, url, authorization, at: performance.now() });
    if (fault && (fault.paths.length === 0 || fault.paths.includes(path))) return fault.behaviour(response);
    if (kubelet.token && authorization !== `Bearer ${kubelet.token}`) return reply(401, 'Unauthorized')(response);
    const answer = {
      '/configz': capture.configz,
      '/pods': capture.pods,
      '/stats/summary': capture.summary,
      '/api/v1/pods': capture.pods,
      [`/api/v1/nodes/${capture.node.metadata.name}`]: capture.node,
    }[path];
    if (answer === undefined) return reply(404, '404 page not found')(response);
    reply(200, JSON.stringify(answer), { 'content-type': 'application/json' })(response);
  });
  return kubelet;
}

export type Kubelet = Awaited<ReturnType<typeof startKubelet>>;
