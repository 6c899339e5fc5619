// What is stored, as of schema version 2. A row's state and its unsent findings are written together, or not at all.
import * as z from 'zod/mini';
import { alertFinding, bookmarks, cachedRevision, finding, launcherKind, list, number, position } from './parts';
import { severity, text, time } from './parts';

const opened = {
  /** Without its evidence. */
  finding,
  openedAt: time,
  /** The last alert about it. Absent while it is muted, or too mild to send. */
  lastAlert: z.optional(z.object({ at: time, severity })),
};

const condition = z.discriminatedUnion('state', [
  // True, but not yet for as long as its grace period.
  z.object({ state: z.literal('pending'), finding, about: text, since: time }),
  z.object({ state: z.literal('firing'), ...opened }),
  // Seen to be over. Its resolution may have been sent, and it is removed once that is certain.
  z.object({ state: z.literal('resolving'), ...opened }),
]);

const outboxEntry = z.object({
  finding: alertFinding,
  /** Found by the first scan, and sent in its one message. */
  baseline: z.optional(z.literal(true)),
});

const alertState = { conditions: list(condition), outbox: list(outboxEntry) };

const familiesSetting = z.optional(
  z.object({ include: z.optional(z.array(text)), exclude: z.optional(z.array(text)) }),
);

const scopeRow = z.object({
  type: z.literal('scope'),
  ...alertState,
  firstScanAt: time,
  /** `due`: the first scan found nothing, and that is still to be sent. */
  baseline: z.enum(['collecting', 'due', 'released']),
  /** The families setting in force, and the one before it. */
  filter: z.object({ now: familiesSetting, before: familiesSetting, changedAt: z.optional(time) }),
  bookmarks,
  lastScan: z.optional(z.object({ at: time, complete: z.boolean() })),
  /** When the last complete scan started. */
  completeAt: z.optional(time),
  /** When a scan last ran out of time only because it was taking in new families. */
  catchingUpAt: z.optional(time),
  undelivered: z.optional(z.boolean()),
});

const familyRow = z.object({
  type: z.literal('family'),
  ...alertState,
  position: z.optional(position),
  cached: list(cachedRevision),
  /** Conditions that its revisions raise, such as revision-noop. */
  recurrences: list(z.object({ finding, count: number, seenAt: time })),
  /** When it was first seen with no ACTIVE revision, if it has a condition that this would end. */
  absentSince: z.optional(time),
});

const launcherRow = z.object({ type: z.literal('launcher'), ...alertState, kind: launcherKind, resource: text });

export const rowSchema = z.discriminatedUnion('type', [scopeRow, familyRow, launcherRow]);

export type Condition = z.infer<typeof condition>;
export type FiringCondition = Extract<Condition, { state: 'firing' }>;
export type OutboxEntry = z.infer<typeof outboxEntry>;
export type ScopeRow = z.infer<typeof scopeRow>;
export type FamilyRow = z.infer<typeof familyRow>;
export type LauncherRow = z.infer<typeof launcherRow>;
export type StateRow = z.infer<typeof rowSchema>;
export type AlertState = Pick<StateRow, 'conditions' | 'outbox'>;

export const NO_ALERTS: AlertState = { conditions: [], outbox: [] };

export const isFiring = (stored: Condition): stored is FiringCondition => stored.state === 'firing';
