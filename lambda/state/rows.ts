// What is stored, as of schema version 3. A row's state and its unsent findings are written together, or not at all.
import * as z from 'zod/mini';
import { condition } from './conditions';
import { launcherMemory } from './launcher-memory';
import {
  alertFinding,
  bookmarks,
  cachedRevision,
  finding,
  launcherKind,
  list,
  number,
  position,
  severity,
  tags,
  text,
  time,
} from './parts';

const outboxEntry = z.object({
  finding: alertFinding,
  /** Found by the first scan, and sent in its one message. */
  baseline: z.optional(z.literal(true)),
  /** It goes in the hourly digest, which is next due at this time. */
  digestAt: z.optional(time),
  /** AWS's time for the event that led to it. */
  eventAt: z.optional(time),
});

const alertState = { conditions: list(condition), outbox: list(outboxEntry) };

/** What a row was last evaluated against. While all of it stays the same, a scan does not load the row. */
const checked = z.object({
  /** The release, its rules and the settings. */
  version: text,
  /** What the listing showed of the family. Absent if it did not cover the family. */
  listing: z.optional(text),
  /** A hash of the launcher. */
  launcher: z.optional(text),
});

const evaluation = {
  checked: z.optional(checked),
  /** When to evaluate it again although nothing has changed. */
  recheckAt: z.optional(time),
  /** The highest revision of its family that was ever seen ACTIVE. A listing that ends below it is checked. */
  highestSeen: z.optional(number),
  /** A service's or a definition's tags, as they were last read. They stay when it is deleted. */
  tags: z.optional(tags),
};

const period = z.object({
  from: time,
  families: z.optional(z.object({ include: z.optional(z.array(text)), exclude: z.optional(z.array(text)) })),
});

const burst = z.object({
  /** Alerts that hints lead to are held back until this time. */
  holdUntil: time,
  /** How long that hold was when it began. */
  holdLength: number,
  /** The groups of the criticals that were sent in this burst, newest first. */
  criticalGroups: list(text),
  hasHeldAlerts: z.boolean(),
});

const scopeRow = z.object({
  type: z.literal('scope'),
  ...alertState,
  firstScanAt: time,
  /** `due`: the first scan found nothing, and that is still to be sent. */
  baseline: z.enum(['collecting', 'due', 'released']),
  /** While addresses may still confirm: how many subscribers have been sent the baseline. */
  subscribers: z.optional(z.object({ confirmed: number, since: time })),
  /** The families settings that have been in force, oldest first. Empty until the scope is read, and while it is removed. */
  periods: list(period),
  /** Since when the scope's changes have gone into the journal, each to be kept for at least this many days. */
  journal: z.optional(z.object({ since: time, days: number })),
  bookmarks,
  /** For each kind of launcher: the address after which unmodified ones are next read again. */
  rereadAfter: z.optional(z.partialRecord(launcherKind, text)),
  /** For each part of a scan: everything that was there at this time has been seen. */
  caughtUpAt: z.record(text, time),
  /** The earliest of those, as of the last scan in which no read failed. */
  completeAt: z.optional(time),
  lastScan: z.optional(z.object({ at: time, complete: z.boolean(), notes: z.optional(list(text)) })),
  /** When a scan last had no failure but muted ones, and a lag that had not yet lasted. */
  healthyAt: z.optional(time),
  /** The least work that a scan has left undone, since the last one that left none. */
  smallestBacklog: z.optional(number),
  /** When a launcher was last found gone. If it comes back, this tells its new creation from its first. */
  lastDeletionAt: z.optional(time),
  /** When the latest event came. */
  lastEventAt: z.optional(time),
  /** When the last scan of the hints began. */
  hintsReadAt: z.optional(time),
  /** An optional read was denied. Until they all work, each scheduled scan tries them. */
  hasDeniedReads: z.optional(z.literal(true)),
  burst: z.optional(burst),
  lastDigestAt: z.optional(time),
  undelivered: z.optional(z.boolean()),
  /** A scan is changing rows, and may be until this time. Until it takes this away, the index cannot be trusted. */
  lockedUntil: z.optional(time),
  indexShards: z.optional(number),
  /** The `version` of the last scan that ended. Absent once a scan has begun under another. */
  version: z.optional(text),

  /** A hash of the mutes that were added with no deploy, as the open conditions were last held against them. */
  mutesVersion: z.optional(text),
});

const familyRow = z.object({
  type: z.literal('family'),
  ...alertState,
  ...evaluation,
  position: z.optional(position),
  cached: list(cachedRevision),
  /** The newest revision, if no rule found fault with it under this `analysisVersion`. It need not be read again. */
  passed: z.optional(z.object({ revision: number, version: text })),
  /** Conditions that its revisions raise, such as revision-noop. */
  recurrences: list(z.object({ finding, count: number, seenAt: time })),
  /** When its first revision was seen, if that came after the first scan. */
  createdAt: z.optional(time),
  /** Since when the revision at its cursor has not been ACTIVE, and no later one either. */
  absentSince: z.optional(time),
  /** The last revisions that were raised as failing, the latest first. */
  failing: z.optional(list(z.object({ revision: number, severity }))),
});

const launcherRow = z.object({
  type: z.literal('launcher'),
  ...alertState,
  ...evaluation,
  kind: launcherKind,
  address: text,
  /** What it runs in this scope. */
  family: z.optional(text),
  revision: z.optional(number),
  memory: z.optional(launcherMemory),
  /** When it was found gone, and what it was until then. This is kept for a day, in case it is made again. */
  deleted: z.optional(z.object({ at: time, memory: launcherMemory })),
});

export const rowSchema = z.discriminatedUnion('type', [scopeRow, familyRow, launcherRow]);

export type OutboxEntry = z.infer<typeof outboxEntry>;
export type Burst = z.infer<typeof burst>;
export type Checked = z.infer<typeof checked>;
export type Period = z.infer<typeof period>;
export type ScopeRow = z.infer<typeof scopeRow>;
export type FamilyRow = z.infer<typeof familyRow>;
export type LauncherRow = z.infer<typeof launcherRow>;
export type StateRow = z.infer<typeof rowSchema>;
export type AlertState = Pick<StateRow, 'conditions' | 'outbox'>;

export const NO_ALERTS: AlertState = { conditions: [], outbox: [] };
export const EMPTY_FAMILY: FamilyRow = { type: 'family', ...NO_ALERTS, cached: [], recurrences: [] };
