import type { Margin, SignalState } from '../margins.ts';
import { SIGNALS, type Signal } from '../signals.ts';
import { type Growth, secondsToUse } from './growth.ts';
import { holdsImages, isPulls, mayBePulls } from './images.ts';
import type { ContainerMemory, NodeSample } from './sample.ts';
import type { Fall } from './trend.ts';

export interface Forecast {
  /** Until the margin reaches zero. */
  readonly seconds: number;
  /** Whether the fall has lasted long enough, and is of a kind, to wake someone for. */
  readonly firm: boolean;
}

const NOT_HEADING_THERE: Forecast = { seconds: Infinity, firm: false };
const THERE: Forecast = { seconds: 0, firm: false };

/** No fall is carried further than this many times its age. */
const MAX_REACH = 200;
/** A shorter scale overrules a longer one when it falls this much faster. */
const ACCELERATION = 1.5;
/** Younger falls are what any program does as it starts. */
const MIN_FIRM_SECONDS = 20;
/** Up to this age a fall may be pods warming up. */
const WARM_UP_SECONDS = 600;
/** A container is let grow to its request in peace only if this long would be left to page, should it go on. */
const LEAD_SECONDS = 45;

export function isMemory(signal: Signal): boolean {
  return SIGNALS[signal].unit === 'byte' && SIGNALS[signal].filesystem === undefined;
}

/** How far ahead something that has gone on for `age` seconds is trusted to continue. */
export function reach(age: number): number {
  if (age < MIN_FIRM_SECONDS) return 0;
  return age * (age < WARM_UP_SECONDS ? 1.5 : 3);
}

function limitOf({ limitBytes }: ContainerMemory): number | undefined {
  return limitBytes;
}

function warmCeiling({ workingSetBytes, requestBytes = 0, limitBytes }: ContainerMemory): number | undefined {
  return workingSetBytes < requestBytes ? requestBytes : limitBytes;
}

export function forecast(
  state: SignalState,
  { margin }: Margin,
  falls: readonly Fall[],
  growth: Growth,
  now: NodeSample,
): Forecast {
  if (margin <= 0) return THERE;
  let best = NOT_HEADING_THERE;
  for (const fall of falls) {
    const age = now.at - fall.since;
    let seconds = margin / fall.rate;
    if (seconds > MAX_REACH * age) continue;
    let firm = true;
    if (holdsImages(state.signal, now)) {
      if (isPulls(fall)) continue;
      firm = !mayBePulls(fall, state, now);
    } else if (isMemory(state.signal) && growth.sampledAt > fall.since) {
      seconds = secondsToUse(margin, fall.rate, growth.bounded(state.signal, limitOf));
      if (age < WARM_UP_SECONDS && seconds <= reach(age)) {
        const spare = margin - LEAD_SECONDS * fall.rate;
        firm = spare <= 0 || secondsToUse(spare, fall.rate, growth.bounded(state.signal, warmCeiling)) < Infinity;
      }
    }
    firm &&= seconds <= reach(age);
    if (firm === best.firm ? seconds * ACCELERATION < best.seconds : firm) best = { seconds, firm };
  }
  return best;
}
