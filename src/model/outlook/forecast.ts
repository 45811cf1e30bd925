import type { SignalState } from '../margins.ts';
import { SIGNALS, type Signal } from '../signals.ts';
import { type Grower, type Growth, secondsToUse } from './growth.ts';
import { holdsImages, type ImageGc, isPulls, mayBePulls } from './images.ts';
import type { NodeSample } from './sample.ts';
import type { Fall } from './trend.ts';

export interface Forecast {
  /** Until the margin reaches zero. */
  readonly seconds: number;
  /** Whether the fall has lasted long enough, and is of a kind, to wake someone for. */
  readonly firm: boolean;
  readonly fall?: Fall | undefined;
}

/** What is known of a signal besides its reading. */
export interface Evidence {
  readonly falls: readonly Fall[];
  readonly growth: Growth;
  readonly imageGc: ImageGc;
}

const NOT_HEADING_THERE: Forecast = { seconds: Infinity, firm: false };
const THERE: Forecast = { seconds: 0, firm: false };

/** No fall is carried further than this many times its age. */
const MAX_REACH = 200;
/** A shorter scale overrules a longer one when it falls this much faster. */
const ACCELERATION = 1.5;
/** Up to this age a fall may be pods warming up. */
const WARM_UP_SECONDS = 1200;
/** A pod that warms up is expected to stop by this many times its request, */
const WARM_REQUESTS = 1.5;
/** provided that this long would be left to page, should it go on. */
const LEAD_SECONDS = 35;
/** The kernel makes room for a fall that is smaller than this share of the active page cache. */
const CACHE_SHARE = 0.2;

export function isMemory(signal: Signal): boolean {
  return SIGNALS[signal].unit === 'byte' && SIGNALS[signal].filesystem === undefined;
}

/**
 * How far ahead something that has gone on for `age` seconds is trusted to continue. Every program takes memory as it
 * starts, so a young fall is given until the last minute to stop. Trust then grows to three times the age.
 */
export function reach(age: number): number {
  if (age < 20) return 0;
  return Math.max(Math.min(1.5 * age, 60), age * Math.min(age / 400, 3));
}

function limitOf({ container }: Grower): number | undefined {
  return container.limitBytes;
}

function warmCeiling({ container, settled }: Grower): number | undefined {
  const { workingSetBytes, requestBytes = 0, limitBytes } = container;
  if (settled) return workingSetBytes;
  const warm = WARM_REQUESTS * requestBytes;
  return workingSetBytes < warm ? Math.min(warm, limitBytes ?? Infinity) : limitBytes;
}

function ofMemory({ signal }: SignalState, margin: number, fall: Fall, growth: Growth, now: NodeSample): Forecast {
  const { rate, age, since } = fall;
  const blame = growth.blame(signal, since);
  const seconds = secondsToUse(margin, rate, blame, limitOf);
  let firm = seconds <= reach(age) && rate * age >= CACHE_SHARE * (now.activeFileBytes?.[signal] ?? 0);
  const spare = margin - LEAD_SECONDS * rate;
  if (firm && age < WARM_UP_SECONDS && spare > 0) firm = secondsToUse(spare, rate, blame, warmCeiling) <= reach(age);
  return { seconds, firm, fall };
}

function of(state: SignalState, margin: number, fall: Fall, evidence: Evidence, now: NodeSample): Forecast {
  if (isMemory(state.signal)) return ofMemory(state, margin, fall, evidence.growth, now);
  const images = holdsImages(state.signal, now);
  if (images && isPulls(fall)) return NOT_HEADING_THERE;
  const seconds = (margin + (images ? evidence.imageGc.roomInTime(state, fall, now) : 0)) / fall.rate;
  return { seconds, firm: seconds <= reach(fall.age) && !(images && mayBePulls(fall, state, now)), fall };
}

export function forecast(state: SignalState, margin: number, evidence: Evidence, now: NodeSample): Forecast {
  if (margin <= 0) return THERE;
  let best = NOT_HEADING_THERE;
  for (const fall of evidence.falls) {
    if (margin / fall.rate > MAX_REACH * fall.age) continue;
    const next = of(state, margin, fall, evidence, now);
    if (next.firm === best.firm ? next.seconds * ACCELERATION < best.seconds : next.firm) best = next;
  }
  return best;
}
