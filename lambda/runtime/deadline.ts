import type { Context } from 'aws-lambda';

const MAX_RESERVE_MS = 45_000;

/** When reading must stop, to leave time for the last writes and alerts. */
export function deadlineOf(context: Context, now: number): number {
  const remaining = context.getRemainingTimeInMillis();
  const reserve = Math.min(MAX_RESERVE_MS, remaining / 4);
  return now + remaining - reserve;
}
