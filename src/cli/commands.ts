import { UsageError } from '../errors.ts';
import type { Logger } from '../log.ts';
import type { Report } from '../model/report.ts';
import type { MonitorOptions } from '../monitor/context.ts';
import { within } from '../monitor/patience.ts';
import { parseKubeletVersion } from '../sources/kubelet-version.ts';
import type { CommandLine } from './command-line.ts';
import type { Command } from './flags.ts';
import { monitorOptions } from './monitor-options.ts';
import { withSmallHeap } from './small-heap.ts';

export interface Invocation {
  readonly line: CommandLine;
  readonly env: NodeJS.ProcessEnv;
  readonly log: Logger;
  readonly color: boolean;
}

export interface Outcome {
  readonly text: string;
  readonly exitCode: number;
}

/** How long a single reading waits for the kubelet. */
const READ_ONCE_SECONDS = 10;

async function readOnce(options: MonitorOptions, log: Logger): Promise<Report> {
  const { Monitor } = await import('../monitor/monitor.ts');
  // The report itself says where the settings came from, and what failed.
  const monitor = new Monitor(options, { ...log, info: log.debug, warn: log.debug });
  await monitor.checkArguments();
  await within(READ_ONCE_SECONDS, monitor.warmUp());
  return monitor.fresh();
}

/** Each loads only what it needs, since start-up is most of the time that the short ones take. */
export const RUN: Readonly<Record<Command, (invocation: Invocation) => Promise<Outcome>>> = {
  serve: async ({ line, env, log }) => {
    const options = monitorOptions(line, env);
    await withSmallHeap(async () => (await import('./serve.ts')).serve(line, options, log));
    return { text: '', exitCode: 0 };
  },

  status: async ({ line, env, log, color }) => {
    const options = monitorOptions(line, env);
    const text = await (await import('./status.ts')).runStatus({
      url: line.value('url'),
      listenAddress: line.value('web.listen-address'),
      webConfigFile: line.value('web.config.file'),
      output: line.value('output'),
      color,
      readOnce: () => readOnce(options, log),
    });
    return { text, exitCode: 0 };
  },

  check: async ({ line, env, color }) => {
    const { kubeletArgs } = line;
    if (!kubeletArgs) throw new UsageError("check needs a kubelet's arguments, as in: check -- --config=kubelet.yaml");
    const options = monitorOptions(line, env);
    return (await import('./check.ts')).runCheck({
      kubeletArgs,
      rootfs: options.paths.rootfs,
      machine: async (settings) =>
        (await import('../sources/this-machine.ts')).readCapacity(options.paths, options.diskPaths.nodefs, settings),
      capacity: line.value('capacity'),
      output: line.value('output'),
      strict: line.isOn('strict'),
      kubeletVersion: parseKubeletVersion(options.kubeletVersion),
      color,
    });
  },

  rules: async ({ line }) => {
    const settings = await (await import('../alerts/settings.ts')).loadAlertSettings(line.value('alerts.config.file'));
    return { text: await (await import('../alerts/rules.ts')).renderRules(settings), exitCode: 0 };
  },
};
