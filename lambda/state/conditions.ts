// The stored states of a condition. docs/alerts.md describes its life.
import * as z from 'zod/mini';
import { finding, severity, tags, text, time } from './parts';

const common = {
  /** Without its evidence. */
  finding,
  /** When it must be looked at again, even if nothing has changed. */
  dueAt: z.optional(time),
  /** It came back within an hour of resolving, so its next resolution waits until it has been clear for an hour. */
  flapping: z.optional(z.literal(true)),
};

const opened = {
  ...common,
  openedAt: time,
  /** The last alert about it. Absent while it is muted, or too mild to send. */
  lastAlert: z.optional(
    z.object({
      at: time,
      severity,
      /** The tags that its alerts were routed by. Its resolution goes the same way. */
      tags: z.optional(tags),
      /** Its resolution may have been sent, and the condition has come back too mild to send. */
      mayBeResolved: z.optional(z.literal(true)),
    }),
  ),
};

export const condition = z.discriminatedUnion('state', [
  // True, but not yet for as long as its grace period.
  z.object({ state: z.literal('pending'), ...common, about: text, since: time }),
  z.object({ state: z.literal('firing'), ...opened }),
  // Over, but its resolution is held back. It still counts as open.
  z.object({ state: z.literal('clearing'), ...opened, clearSince: time }),
  // Over, and its resolution may have been sent.
  z.object({ state: z.literal('resolving'), ...opened }),
  // Its resolution was sent. It is remembered for an hour, in case it comes back.
  z.object({ state: z.literal('resolved'), ...common, dueAt: time }),
]);

export type Condition = z.infer<typeof condition>;
export type ConditionIn<State extends Condition['state']> = Extract<Condition, { state: State }>;
export type OpenCondition = ConditionIn<'firing' | 'clearing'>;

export const isOpen = (stored: Condition): stored is OpenCondition =>
  stored.state === 'firing' || stored.state === 'clearing';
