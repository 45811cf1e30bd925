import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer, type ServerOptions as TlsOptions } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { parse } from 'yaml';
import { type ServerOptions as Server, startPrometheus, startServer } from './prometheus.ts';

export interface Received {
  at: number;
  request: IncomingMessage;
  body: any;
}

/** Takes JSON posts on loopback, as a webhook or in Alertmanager's place. Assign `answer` to misbehave. */
export async function startReceiver(options: { host?: string; port?: number; tls?: TlsOptions } = {}) {
  const { host = '127.0.0.1', tls } = options;
  const server = tls ? createTlsServer(tls) : createServer();
  await once(server.listen(options.port ?? 0, host), 'listening');
  const { port } = server.address() as AddressInfo;
  const receiver = {
    port,
    url: `${tls ? 'https' : 'http'}://${host}:${port}`,
    received: [] as Received[],
    answer: (response: ServerResponse): unknown => response.end(),
    stop: async () => {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  server.on('request', (request: IncomingMessage, response: ServerResponse) => {
    json(request).then(
      (body) => {
        receiver.received.push({ at: Date.now(), request, body });
        receiver.answer(response);
      },
      () => response.destroy(),
    );
  });
  return receiver;
}

export function shipped(name: 'rules.yaml' | 'alertmanager.yaml') {
  return readFileSync(new URL(`../../alerts/${name}`, import.meta.url), 'utf8');
}

/** A real Alertmanager with the shipped configuration, whose receivers post to `webhookUrl`/NAME. */
export async function startAlertmanager(webhookUrl: string, where: Pick<Server, 'host' | 'port'> = {}) {
  const config = parse(shipped('alertmanager.yaml'));
  for (const receiver of config.receivers) receiver.webhook_configs = [{ url: `${webhookUrl}/${receiver.name}` }];
  const options = { config, ...where, args: ['--cluster.listen-address='] };
  const server = await startServer('prometheus-alertmanager', '--storage.path', options);
  const alerts = async () => (await (await fetch(`${server.url}/api/v2/alerts`)).json()) as any[];
  return { ...server, alerts };
}

/** A real Prometheus with the shipped rules, in the cluster `test`. */
export function startRuleServer(targets: string[], alertmanagerUrls: string[], scrapeInterval: string) {
  const config = {
    global: { scrape_interval: scrapeInterval, external_labels: { cluster: 'test' } },
    rule_files: ['rules.yaml'],
    alerting: { alertmanagers: [{ static_configs: [{ targets: alertmanagerUrls.map((url) => new URL(url).host) }] }] },
    scrape_configs: [{ job_name: 'any-name', static_configs: [{ targets }] }],
  };
  return startPrometheus({ config, files: { 'rules.yaml': shipped('rules.yaml') } });
}
