import { parseDuration } from './duration.ts';
import { clipped, Refusal, shown } from './refusal.ts';

export type Mapping = Record<string, unknown>;

export function isMapping(value: unknown): value is Mapping {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A configuration's values by dotted path, once their types are checked, with the file or flag that set each. */
export class Fields {
  private readonly values = new Map<string, unknown>();
  private readonly origins = new Map<string, string | undefined>();

  get(field: string): unknown {
    return this.values.get(field);
  }

  origin(field: string, key?: string): string | undefined {
    return this.origins.get(`${field}.${key}`) ?? this.origins.get(field);
  }

  /** Replaces the whole value. Undefined removes it, with all that is under it. */
  set(field: string, value: unknown, origin?: string): void {
    for (const map of [this.values, this.origins]) {
      for (const name of map.keys()) if (name === field || name.startsWith(`${field}.`)) map.delete(name);
    }
    if (value === undefined) return;
    this.values.set(field, value);
    this.origins.set(field, origin);
  }

  /** Changes a map key by key. Null removes a key. */
  patch(field: string, changes: Mapping, originOf: (key: string) => string | undefined): void {
    const current = this.get(field);
    const merged = new Map(Object.entries(isMapping(current) ? current : {}));
    for (const [key, value] of Object.entries(changes)) {
      if (value === null) merged.delete(key);
      else merged.set(key, value);
      this.origins.set(`${field}.${key}`, originOf(key));
    }
    this.values.set(field, Object.fromEntries(merged));
  }

  entries(): [string, unknown][] {
    return [...this.values];
  }

  // What is unset reads as Go's zero value.

  text(field: string): string {
    return (this.get(field) as string | undefined) ?? '';
  }

  number(field: string): number {
    return (this.get(field) as number | undefined) ?? 0;
  }

  seconds(field: string): number {
    return parseDuration(this.text(field)) ?? 0;
  }

  isOn(field: string): boolean {
    return this.get(field) === true;
  }

  list(field: string): string[] {
    return ((this.get(field) as (string | null)[] | undefined) ?? []).map((item) => item ?? '');
  }

  textMap(field: string): Map<string, string> {
    const entries = Object.entries((this.get(field) as Record<string, string | null> | undefined) ?? {});
    return new Map(entries.map(([key, value]) => [key, value ?? '']));
  }

  /** "kubeReserved.memory (from --kube-reserved)" */
  describe(field: string, key?: string): string {
    const origin = this.origin(field, key);
    return `${key === undefined ? field : `${field}.${clipped(key)}`}${origin ? ` (from ${origin})` : ''}`;
  }

  /** `fault` continues "FIELD is VALUE, " and ends with the remedy. */
  refusal(field: string, fault: string, key?: string): Refusal {
    const value = key === undefined ? this.get(field) : (this.get(field) as Mapping)[key];
    return new Refusal(field, `${this.describe(field, key)} is ${shown(value)}, ${fault}`);
  }
}
