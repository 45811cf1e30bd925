import { UsageError } from '../errors.ts';
import { type Calculation, calculate } from '../model/config/calculation.ts';
import { Refusal } from '../model/config/refusal.ts';
import type { KubeletSettings, KubeletVersion } from '../model/config/settings.ts';
import type { Capacity } from '../model/ledger.ts';
import { loadKubeletConfiguration } from '../sources/kubelet-files.ts';
import { FileError } from '../sources/text-file.ts';
import { checkJson, checkTable } from '../status/check-view.ts';
import { parseCapacity } from './check-capacity.ts';

export interface CheckOptions {
  readonly kubeletArgs: readonly string[];
  readonly rootfs: string;
  /** This machine's capacity. The settings say which disk is nodefs. */
  readonly machine: (settings: KubeletSettings) => Promise<Capacity>;
  /** The text of --capacity. */
  readonly capacity: string | undefined;
  readonly output: 'table' | 'json';
  readonly strict: boolean;
  readonly kubeletVersion: KubeletVersion | undefined;
  readonly color: boolean;
}

async function verdictOf(options: CheckOptions): Promise<Calculation | Refusal> {
  const { kubeletArgs, rootfs, kubeletVersion: version } = options;
  // A machine that is described gets nothing from this one, so that the answer is the same everywhere.
  const described = options.capacity === undefined ? undefined : parseCapacity(options.capacity);
  try {
    const configuration = await loadKubeletConfiguration(kubeletArgs, { rootfs, version });
    return calculate(configuration, described ?? (await options.machine(configuration.settings)));
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error instanceof FileError ? new UsageError(error.message) : error;
  }
}

export async function runCheck(options: CheckOptions): Promise<{ text: string; exitCode: number }> {
  const verdict = await verdictOf(options);
  const fails = verdict instanceof Refusal || (options.strict && verdict.problems.length > 0);
  return {
    text: options.output === 'json' ? checkJson(verdict) : checkTable(verdict, options.color),
    exitCode: fails ? 1 : 0,
  };
}
