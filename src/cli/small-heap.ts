import { setTimeout as sleep } from 'node:timers/promises';

/** Long enough for V8's background compilers to finish what they have begun. */
const SETTLE_MILLISECONDS = 50;

/**
 * Left alone, V8 sizes its heap for the machine and holds four times what the exporter needs. While `work` runs, the
 * young generation stays small and the old one is collected early. There is no cap for a large node to run into.
 */
export async function withSmallHeap(work: () => Promise<void>): Promise<void> {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--semi-space-growth-factor=1');
  setFlagsFromString('--heap-growing-percent=20');
  setFlagsFromString('--optimize-for-size');
  // From Node.js 24 a lighter optimising compiler is nearly as fast, and the heavy one leaves 10 MiB behind.
  if (Number.parseInt(process.versions.node, 10) >= 24) setFlagsFromString('--no-turbofan');
  try {
    await work();
  } finally {
    // In a tight heap a background compiler waits for this thread to collect, and exiting would wait for it for ever.
    setFlagsFromString('--no-optimize-for-size');
    await sleep(SETTLE_MILLISECONDS);
  }
}
