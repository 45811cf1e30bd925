import type { Unit } from './signals.ts';

/**
 * What the machine has, by Kubernetes resource name (`cpu`, `memory`, `ephemeral-storage`, `pid`, `hugepages-2Mi`), in
 * cores, bytes or counts. A resource that could not be read has no entry.
 */
export type Capacity = Readonly<Record<string, number | undefined>>;

export type ReservationName = 'kube' | 'system' | 'eviction' | 'hugepages';

export interface LedgerRow {
  /** As Kubernetes spells it. */
  readonly resource: string;
  readonly unit: Unit;
  readonly capacity: number;
  /** Empty when the kubelet's settings are unknown. */
  readonly reserved: Readonly<Partial<Record<ReservationName, number>>>;
  readonly allocatable: number | undefined;
}
