import type { SignalState } from '../margins.ts';
import type { Signal } from '../signals.ts';
import type { ContainerMemory } from './sample.ts';

interface Tracked {
  readonly container: ContainerMemory;
  readonly growth: number;
}

/** A part of a fall that ends by itself. */
export interface Bounded {
  /** Of the whole fall. */
  readonly share: number;
  /** What it can still take. */
  readonly room: number;
}

/** Smaller shares of a fall are noise. */
const MIN_SHARE = 0.05;
/** So is what the bounded containers leave unexplained, up to this share. */
const MIN_REST = 0.2;

/** Which containers a fall in memory is owed to. Growth fades with time, so that the latest counts most. */
export class Growth {
  #at = -Infinity;
  #containers = new Map<string, Tracked>();
  #total = 0;
  readonly #outside = new Map<Signal, { readonly available: number; readonly growth: number }>();

  get sampledAt(): number {
    return this.#at;
  }

  /** `span` is the age of the fall in question. A sample from before it began is no baseline. */
  record(at: number, containers: readonly ContainerMemory[], memory: readonly SignalState[], span: number): void {
    const continues = at - this.#at <= span;
    const fade = Math.exp((-2 * (at - this.#at)) / span);
    const next = new Map<string, Tracked>();
    let change = 0;
    this.#total = 0;
    for (const { container } of this.#containers.values()) change -= container.workingSetBytes;
    for (const container of containers) {
      const before = this.#containers.get(container.id);
      const gained = container.workingSetBytes - (before?.container.workingSetBytes ?? 0);
      const growth = continues ? (before?.growth ?? 0) * fade + gained : 0;
      next.set(container.id, { container, growth });
      change += container.workingSetBytes;
      this.#total += growth;
    }
    for (const { signal, available } of memory) {
      const before = continues ? this.#outside.get(signal) : undefined;
      const growth = before ? before.growth * fade + before.available - available - change : 0;
      this.#outside.set(signal, { available, growth });
    }
    this.#containers = next;
    this.#at = at;
  }

  fastest(): ContainerMemory | undefined {
    let fastest: Tracked | undefined;
    for (const tracked of this.#containers.values()) if (tracked.growth > (fastest?.growth ?? 0)) fastest = tracked;
    return fastest?.container;
  }

  /** The growing containers that have a ceiling, soonest to reach it first. */
  bounded(signal: Signal, ceiling: (container: ContainerMemory) => number | undefined): Bounded[] {
    const total = this.#total + Math.max(this.#outside.get(signal)?.growth ?? 0, 0);
    const parts: Bounded[] = [];
    if (total <= 0) return parts;
    for (const { container, growth } of this.#containers.values()) {
      const bytes = ceiling(container);
      if (bytes === undefined || growth < MIN_SHARE * total) continue;
      parts.push({ share: growth / total, room: Math.max(bytes - container.workingSetBytes, 0) });
    }
    return parts.sort((a, b) => a.room / a.share - b.room / b.share);
  }
}

/** How long a fall takes to use up a margin, when parts of it stop on the way. */
export function secondsToUse(margin: number, rate: number, parts: readonly Bounded[]): number {
  const explained = parts.reduce((sum, { share }) => sum + share, 0);
  const whole = explained > 1 - MIN_REST ? explained : 1;
  let left = margin;
  let running = whole;
  for (const { share, room } of parts) {
    if (left / running <= room / share) break;
    left -= room;
    running -= share;
  }
  return running > 1e-9 ? (left * whole) / (running * rate) : Infinity;
}
