// What a scan needs of one account and region. aws/connect.ts provides it with the SDK.
import type { Reader } from '../../core/reads/reader';
import type { Clock } from './clock';
import type { TagReader } from './tag-reader';

export interface ScopeClient extends Reader {
  readonly clock: Clock;
  /** No read starts after this time. */
  readonly deadline: number;
  /** How many things to read side by side. At a slow pace, many at once would leave each of them half read. */
  readonly concurrency: number;
  /** Set when alerts are routed by tag. */
  readonly tagReader?: TagReader;
  /** Assumes the member role, if there is one. */
  signIn(): Promise<void>;
}

/** The time by which `share` of what is left will be gone. */
export function timeAfterShare({ clock, deadline }: ScopeClient, share: number): number {
  const now = clock.now();
  return now + (deadline - now) * share;
}
