export interface LiveScenario {
  readonly name: string;
  /** The kubelet's settings. */
  readonly kubelet: string;
  readonly workload: object;
  /** kubectl commands. The scenario ends with the last. */
  readonly steps: readonly string[];
}

const RESERVED = 'kubeReserved: {memory: 256Mi}\nsystemReserved: {memory: 128Mi}\n';

/** `hog` takes a total of MiB, so many a second. The toleration is for a taint that the scenario before has left. */
function podSpec(hog: string, requests: object = {}): object {
  return {
    terminationGracePeriodSeconds: 1,
    tolerations: [{ operator: 'Exists' }],
    containers: [
      { name: 'app', image: 'localhost/workload:1', args: ['hog', ...hog.split(' ')], resources: { requests } },
    ],
  };
}

function fatal(name: string, kubelet: string, pod: string, hog: string): LiveScenario {
  const spec = { ...podSpec(hog), restartPolicy: 'Never' };
  const steps = [`wait pod/${pod} --for=jsonpath={.status.phase}=Failed --timeout=8m`];
  return { name, kubelet, workload: { apiVersion: 'v1', kind: 'Pod', metadata: { name: pod }, spec }, steps };
}

const labels = { app: 'web' };
const ROLLED_OUT = 'rollout status deployment/web --timeout=8m';

export const LIVE_SCENARIOS: readonly LiveScenario[] = [
  fatal('Leak of 25 MiB/s, nothing reserved', 'maxPods: 110\n', 'leak', 'memory 5000 25'),
  fatal('Leak, 384Mi reserved', RESERVED, 'leak', 'memory 5000 25'),
  fatal('Leak, 500Mi threshold', `${RESERVED}evictionHard: {memory.available: 500Mi}\n`, 'leak', 'memory 5000 25'),
  fatal('Leak, 1.5Gi reserved', 'kubeReserved: {memory: 1536Mi}\n', 'leak', 'memory 5000 25'),
  {
    name: 'Rollout of three pods that warm up to 600 MiB at 25 MiB/s',
    kubelet: RESERVED,
    workload: {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata: { name: 'web' },
      spec: {
        replicas: 3,
        minReadySeconds: 28,
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: podSpec('memory 600 25', { memory: '640Mi' }) },
      },
    },
    steps: [ROLLED_OUT, 'rollout restart deployment/web', ROLLED_OUT],
  },
  fatal('Disk fill of 25 MiB/s', RESERVED, 'fill', 'disk 6000 25'),
];
