import { parseAllDocuments } from 'yaml';
import { run } from './program.ts';

/** Kubernetes objects by their kind, with the parts that tests look at most. */
export function byKind(text: string) {
  const objects = parseAllDocuments(text).flatMap((document) => document.toJS() ?? []);
  const kinds = Object.fromEntries(objects.map((object) => [object.kind, object]));
  const pod = kinds.DaemonSet.spec.template.spec;
  return {
    ...kinds,
    kinds: objects.map(({ kind }) => kind).sort((a, b) => a.localeCompare(b)),
    pod,
    container: pod.containers[0],
    hostPaths: pod.volumes.flatMap(({ hostPath }) => hostPath?.path ?? []),
    rights: kinds.ClusterRole?.rules.flatMap(({ verbs, resources }) =>
      resources.map((name) => `${verbs.join()} ${name}`),
    ),
  };
}

/** The chart's objects, for values given as data or as the path of a file. */
export async function render(values: object | string = {}, version = '1.34.3') {
  const file = typeof values === 'string' ? values : '-';
  const flags = ['--namespace=headroom', `--kube-version=${version}`, `--values=${file}`];
  return byKind(await run('helm', ['template', 'headroom-exporter', 'deploy/chart', ...flags], JSON.stringify(values)));
}
