import http from 'node:http';
import https from 'node:https';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';

export const INTERVAL_SECONDS = 5;
/** Prometheus's default. */
export const TIMEOUT_SECONDS = 10;

export interface Scrape {
  startedAt: number;
  seconds: number;
  /** Undefined when there was no whole answer in time. */
  text: string | undefined;
}

/** Scrapes a URL as Prometheus would, with gzip on kept connections, but without waiting for the scrape before. */
export function scraper(url: string, tls?: https.AgentOptions) {
  const client = tls ? https : http;
  const agent = new client.Agent({ keepAlive: true, ...tls });

  async function read() {
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const response = await new Promise<http.IncomingMessage>((resolve, reject) =>
      client.get(url, { agent, signal, headers: { 'accept-encoding': 'gzip' } }, resolve).on('error', reject),
    );
    const body = await buffer(response);
    if (response.statusCode !== 200) throw new Error(`${url}: status ${response.statusCode}`);
    return (response.headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body).toString();
  }

  async function scrape(): Promise<Scrape> {
    const startedAt = Date.now();
    const text = await read().catch(() => undefined);
    return { startedAt, seconds: (Date.now() - startedAt) / 1000, text };
  }

  /** Returns what stops it and gives the scrapes. */
  function start() {
    const scrapes = [scrape()];
    const timer = setInterval(() => scrapes.push(scrape()), INTERVAL_SECONDS * 1000);
    return () => {
      clearInterval(timer);
      return Promise.all(scrapes);
    };
  }

  return { read, start };
}
