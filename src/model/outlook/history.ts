import type { Ranking } from '../report.ts';
import { type Condition, SIGNALS, type Signal } from '../signals.ts';
import { isMemory } from './forecast.ts';
import { Growth } from './growth.ts';
import type { Outlook } from './outlook.ts';
import { TRACE_STEP_SECONDS } from './recent.ts';
import { risksOf } from './risks.ts';
import type { NodeSample } from './sample.ts';
import { type Assessment, SignalHistory } from './signal-history.ts';

/** Containers are read once a fall in memory would use up a margin within this many times its age. */
const WATCH_REACH = 20;
/** And then about this many times in its age. */
const READS = 8;
const MIN_READ_SECONDS = 2;
const MAX_READ_SECONDS = 120;
/** What was learnt of containers is dropped this long after the last read. */
const FORGET_SECONDS = 600;

function conditionsOf(assessments: readonly Assessment[], { settings }: NodeSample): Outlook['conditions'] {
  if (!settings) return [];
  const active = new Map<Condition, boolean>();
  for (const { state, clearFor } of assessments) {
    const { condition } = SIGNALS[state.signal];
    if (condition) active.set(condition, active.get(condition) || clearFor < settings.pressureTransitionSeconds);
  }
  return Array.from(active, ([condition, isActive]) => ({ condition, active: isActive }));
}

/** The memory of the one-second samples. Its size depends on the number of signals and containers, not on time. */
export class History {
  readonly #signals = new Map<Signal, SignalHistory>();
  #growth = new Growth();
  /** The most pressing fall in memory, if any is worth reading containers for. */
  #watched: { readonly age: number; readonly interval: number } | undefined;

  /** Whether the sample for this moment should carry the memory of each container. */
  wantsContainers(at: number): boolean {
    return this.#watched !== undefined && at - this.#growth.sampledAt >= this.#watched.interval;
  }

  record(sample: NodeSample): void {
    const { at, signals, containers } = sample;
    if (containers) {
      const memory = signals.filter(({ signal }) => isMemory(signal));
      this.#growth.record(at, containers, memory, this.#watched?.age ?? READS * MIN_READ_SECONDS);
    } else if (Number.isFinite(this.#growth.sampledAt) && at - this.#growth.sampledAt > FORGET_SECONDS) {
      this.#growth = new Growth();
    }
    this.#watched = undefined;
    for (const state of signals) {
      const history = this.#historyOf(state.signal);
      history.record(state, sample);
      if (!isMemory(state.signal)) continue;
      for (const { rate, since } of history.falls) {
        const age = at - since;
        const seconds = Math.min(...state.margins.map(({ margin }) => margin)) / rate;
        if (seconds > WATCH_REACH * age) continue;
        const interval = Math.min(Math.max(age / READS, MIN_READ_SECONDS), MAX_READ_SECONDS);
        if (interval < (this.#watched?.interval ?? Infinity)) this.#watched = { age, interval };
      }
    }
  }

  /** `now` may be newer than the last sample recorded. */
  outlook(now: NodeSample, rankings: readonly Ranking[]): Outlook {
    const assessments = now.signals.map((state) => this.#historyOf(state.signal).assess(state, this.#growth, now));
    return {
      signals: assessments.map(({ outlook }) => outlook),
      historyStepSeconds: TRACE_STEP_SECONDS,
      conditions: conditionsOf(assessments, now),
      risks: risksOf(assessments, now.layout, rankings, this.#growth),
    };
  }

  #historyOf(signal: Signal): SignalHistory {
    let history = this.#signals.get(signal);
    if (!history) this.#signals.set(signal, (history = new SignalHistory()));
    return history;
  }
}
