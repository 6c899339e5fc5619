// What Lambda gives a function: its variables and its time.
import type { Context } from 'aws-lambda';
import type { EnvironmentName } from '../../core/contract/function-contract';
import { UserError } from '../../core/util/errors';

export function environment(name: EnvironmentName): string {
  const value = process.env[name];
  if (value === undefined) {
    throw new UserError(
      `The environment variable ${name} is not set: deploy this function with the DriftWatch construct.`,
    );
  }
  return value;
}

const MAX_RESERVE_MS = 45_000;

/** When reading must stop, to leave time for the last writes and alerts. */
export function deadlineOf(context: Context, now: number): number {
  const remaining = context.getRemainingTimeInMillis();
  const reserve = Math.min(MAX_RESERVE_MS, remaining / 4);
  return now + remaining - reserve;
}
