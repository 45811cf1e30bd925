export type Severity = 'critical' | 'warning' | 'info';

export interface Problem {
  /** A stable name in snake case. */
  readonly problem: string;
  readonly severity: Severity;
  /** The signal, resource, field or cgroup concerned, or "". With `problem` it identifies the finding. */
  readonly subject: string;
  readonly message: string;
  readonly remedy: string;
}
