import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import type { RequestHandler } from 'express';
import { sendText } from './answer.ts';

const MAX_CONNECTIONS = 512;
/** For a client to send its request, and again to take the answer. Prometheus's default scrape timeout. */
const DEADLINE_MILLISECONDS = 10_000;
/** Longer than Prometheus keeps an idle connection, so that it is never us who close one that is about to be used. */
const KEEP_ALIVE_MILLISECONDS = 330_000;

/** Bounds what clients can hold open. Returns what cuts every connection, those in a TLS handshake too. */
export function limitConnections(server: Server): () => void {
  server.keepAliveTimeout = KEEP_ALIVE_MILLISECONDS;
  server.headersTimeout = DEADLINE_MILLISECONDS;
  server.requestTimeout = DEADLINE_MILLISECONDS;
  const sockets = new Set<Socket>();
  server.on('connection', (socket: Socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    // The oldest gives way. Refusing the newest would let idle connections lock out the probes.
    const [oldest] = sockets;
    if (oldest && sockets.size > MAX_CONNECTIONS) sockets.delete(oldest.destroy());
  });
  return () => {
    for (const socket of sockets) socket.destroy();
  };
}

/** Answers 503 past `maxRequests` in flight (0 for no limit), and cuts a client that is slow to take its answer. */
export function limitRequests(maxRequests: number): RequestHandler {
  const inFlight = new Set<unknown>();
  return (request, response, next) => {
    if (maxRequests > 0 && inFlight.size >= maxRequests) {
      response.setHeader('Retry-After', '1');
      sendText(response, 503, `Limit of ${maxRequests} concurrent requests reached; try again later.`);
      return;
    }
    const { socket } = request;
    // An answer that is queued behind another on its connection gets no event when that closes, so this frees it too.
    const deadline = setTimeout(() => {
      inFlight.delete(response);
      socket.destroy();
    }, DEADLINE_MILLISECONDS).unref();
    inFlight.add(response);
    response.once('close', () => {
      inFlight.delete(response);
      clearTimeout(deadline);
    });
    next();
  };
}
