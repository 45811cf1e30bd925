import { onTestFinished } from 'vitest';
import { unpackCapture } from '../support/capture.ts';
import { startExporter } from '../support/exporter.ts';
import { startKubelet } from '../support/kubelet.ts';

export const MIB = 2 ** 20;

/** A recorded node with a 100Mi threshold, which ends with the test. Its kubelet would see 2,095 MiB available. */
export async function recordedNode() {
  const capture = unpackCapture('v2-systemd');
  const kubelet = await startKubelet(capture);
  onTestFinished(async () => {
    await kubelet.stop();
    capture.remove();
  });

  /** Sets a figure in a file to its recorded value and so much more. */
  function figure(path: string, before: string) {
    const pattern = new RegExp(`(?<=^${before})\\d+`, 'm');
    const recorded = Number(pattern.exec(capture.read(path))![0]);
    return (more: number) => capture.edit(path, (text) => text.replace(pattern, String(recorded + Math.round(more))));
  }
  const [pod] = capture.podCgroups('best-effort');
  const id = capture.pod('best-effort').status.containerStatuses[0].containerID.replace(/.*\//, '');
  const anon = figure('/sys/fs/cgroup/memory.stat', 'anon ');
  const available = figure('/proc/meminfo', 'MemAvailable: *');
  const own = figure(`${pod}/cri-containerd-${id}.scope/memory.current`, '');

  return {
    /** Moves the kubelet's figure alone. */
    use: anon,
    /** Has shop/best-effort take memory from the node. */
    leak(bytes: number) {
      own(bytes);
      anon(bytes);
      available(-bytes / 1024);
    },
    async exporter(name: string, ...args: string[]) {
      const where = [`--path.rootfs=${capture.root}`, `--kubelet.url=${kubelet.url}`, `--node.name=${name}`];
      const exporter = await startExporter([...where, ...args]);
      onTestFinished(async () => {
        await exporter.stop('SIGKILL');
      });
      return exporter;
    },
  };
}
