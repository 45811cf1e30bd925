import type { Ranking } from '../report.ts';
import { type DiskLayout, SIGNALS, type Signal } from '../signals.ts';
import { isMemory } from './forecast.ts';
import type { Growth } from './growth.ts';
import type { Risk } from './outlook.ts';
import { type Assessment, CONSEQUENCES } from './signal-history.ts';

/** No pod is named for a risk with more margin than this and no fall, so that a quiet node's series do not churn. */
const NEAR_RATIO = 0.25;

/** Signals with the same answer measure the same thing. */
function subjectOf(signal: Signal, layout: DiskLayout | undefined): string {
  const { filesystem, unit } = SIGNALS[signal];
  if (filesystem === undefined) return signal;
  const apart = filesystem === 'imagefs' ? layout !== 'single' : filesystem === 'containerfs' && layout === 'dedicated';
  if (unit === 'byte') return apart ? 'imagefs.available' : 'nodefs.available';
  return apart ? 'imagefs.inodesFree' : 'nodefs.inodesFree';
}

/**
 * One leak moves all three memory signals, and only the first to arrive kills. With no threshold, memory.available
 * is not among them: it is the kernel's figure that runs out.
 */
function firstInMemory(assessments: readonly Assessment[]): Assessment | undefined {
  const memory = assessments.filter(({ state }) => isMemory(state.signal));
  const kernelKnown = memory.some(({ state }) => state.signal === 'kernelMemory.available');
  const rivals = memory.filter(
    ({ state, nearest }) => !(kernelKnown && state.signal === 'memory.available' && nearest.kind === 'exhaustion'),
  );
  if (!rivals.some(({ firm }) => firm)) return undefined;
  return rivals.reduce((a, b) => (b.seconds < a.seconds || (b.seconds === a.seconds && b.firm) ? b : a));
}

function gravity({ crossing }: Assessment): number {
  return crossing ? CONSEQUENCES.indexOf(crossing.consequence) : CONSEQUENCES.length;
}

export function risksOf(
  assessments: readonly Assessment[],
  layout: DiskLayout | undefined,
  rankings: readonly Ranking[],
  growth: Growth,
): Risk[] {
  const subjects = new Map<string, Assessment[]>();
  for (const assessment of assessments) {
    const subject = subjectOf(assessment.state.signal, layout);
    if (!subjects.get(subject)?.push(assessment)) subjects.set(subject, [assessment]);
  }
  const firstMemory = firstInMemory(assessments);
  const risks: Risk[] = [];
  for (const [subject, members] of subjects) {
    // Chosen by the configuration alone, so that an alert keeps its labels while the disk fills.
    const { state, nearest, relief } = members.reduce((a, b) => (b.nearest.threshold > a.nearest.threshold ? b : a));
    const { signal, unit } = state;
    const memory = isMemory(signal);
    const outcome = nearest.kind === 'exhaustion' ? 'exhaustion' : 'eviction';
    const { crossing } = members.reduce((a, b) => (gravity(b) < gravity(a) ? b : a));
    const ratio = (nearest.margin + relief) / state.capacity;
    let seconds = Infinity;
    for (const member of members) {
      if (memory ? member === firstMemory : member.firm) seconds = Math.min(seconds, Math.round(member.seconds));
    }
    // The kubelet is evicting already, and the crossing says so.
    if (seconds === 0 && crossing?.consequence === 'eviction') seconds = Infinity;

    let pod: Risk['pod'];
    if (crossing || seconds < Infinity || ratio < NEAR_RATIO) {
      const ranked = memory ? 'memory.available' : subject;
      const first =
        memory && outcome === 'exhaustion'
          ? growth.fastest()
          : rankings.find((ranking) => ranking.signal === ranked)?.pods.find(({ rank }) => rank === 1);
      if (first?.pod) pod = { namespace: first.namespace, pod: first.pod };
    }
    risks.push({ signal, unit, outcome, margin: nearest.margin, ratio, seconds, crossing, pod });
  }
  return risks;
}
