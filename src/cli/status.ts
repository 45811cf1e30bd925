import type { Report } from '../model/report.ts';
import { fetchReport } from '../status/client.ts';
import { parseReport, reportJson, type StatusReport } from '../status/json.ts';
import { STATUS_SOCKET } from '../status/socket.ts';
import { renderTerminal } from '../status/terminal.ts';

export interface StatusOptions {
  readonly url: string | undefined;
  readonly listenAddress: string;
  readonly webConfigFile: string | undefined;
  readonly output: 'table' | 'json';
  readonly color: boolean;
  /** Reads the node itself. Called only when no URL is given and no exporter is running. */
  readonly readOnce: () => Promise<Report>;
  readonly socketPath?: string;
}

export async function runStatus(options: StatusOptions): Promise<string> {
  const answer = await fetchReport({ socketPath: STATUS_SOCKET, ...options });
  const report: StatusReport | undefined = answer ? parseReport(answer.body) : await options.readOnce();
  if (!report)
    throw new Error(`${answer?.from} did not answer with a report; check that a headroom-exporter serves it`);
  if (options.output === 'json') return `${reportJson(report, 2)}\n`;
  const note = answer ? '' : '\nNo exporter is running here, so this is a single reading, with no forecast.\n';
  return renderTerminal(report, options.color) + note;
}
