// The subjects of a scope's own row. They share one item, so that they are written together with its unsent findings.
import * as z from 'zod/mini';
import { bookmarks, launcherKind, list, number, text, time } from './parts';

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

/** Whether the index can be trusted. */
const lock = z.object({
  /** A scan is changing rows, and may be until this time. Until it takes this away, the index cannot be trusted. */
  lockedUntil: z.optional(time),
  indexShards: z.optional(number),
});

/** Since when what has been watched. */
const history = z.object({
  firstScanAt: time,
  /** The families settings that have been in force, oldest first. Empty until the scope is read, and while it is removed. */
  periods: list(period),
  /** Since when the scope's changes have gone into the journal, each to be kept for at least this many days. */
  journal: z.optional(z.object({ since: time, days: number })),
  /** When a launcher was last found gone. If it comes back, this tells its new creation from its first. */
  lastDeletionAt: z.optional(time),
});

/** How far the scans have got. */
const progress = z.object({
  bookmarks,
  /** For each kind of launcher: the address after which unmodified ones are next read again. */
  rereadAfter: z.optional(z.partialRecord(launcherKind, text)),
  /** For each part of a scan: everything that was there at this time has been seen. */
  caughtUpAt: z.record(text, time),
  /** The earliest of those, as of the last scan in which no read failed. */
  completeAt: z.optional(time),
  /** The hourly round through what the launchers need. */
  references: z.optional(
    z.object({
      startedAt: time,
      /** When the round before it began. */
      previousAt: z.optional(time),
      /** The key of the last launcher that it has got to. Absent once it is over. */
      after: z.optional(text),
      /** The marks of the launchers whose check failed, or found no time. */
      retries: list(text),
      /** Those of them whose images' lifecycle rules are still to be read. */
      expiryRetries: list(text),
      /** The actions that were denied in the last whole round, and those denied since. */
      denied: list(text),
      deniedInRound: list(text),
    }),
  ),
  /** The least work that a scan has left undone, since the last one that left none. */
  smallestBacklog: z.optional(number),
  /** The `version` of the last scan that ended. Absent once a scan has begun under another. */
  version: z.optional(text),
  /** A hash of the mutes that were added with no deploy, as the open conditions were last held against them. */
  mutesVersion: z.optional(text),
});

/** What `status` and the alarm go by. */
const health = z.object({
  lastScan: z.optional(z.object({ at: time, complete: z.boolean(), notes: z.optional(list(text)) })),
  /** When a scan last had no failure but muted ones, and a lag that had not yet lasted. */
  healthyAt: z.optional(time),
  /** An optional read was denied. Until they all work, each scheduled scan tries them. */
  hasDeniedReads: z.optional(z.literal(true)),
  undelivered: z.optional(z.boolean()),
});

/** The scans of hints. */
const events = z.object({
  /** When the latest event came. */
  lastEventAt: z.optional(time),
  /** When the last scan of the hints began. */
  hintsReadAt: z.optional(time),
});

/** What decides when an alert is sent. */
const delivery = z.object({
  /** `due`: the first scan found nothing, and that is still to be sent. */
  baseline: z.enum(['collecting', 'due', 'released']),
  /** While addresses may still confirm: how many subscribers have been sent the baseline. */
  subscribers: z.optional(z.object({ confirmed: number, since: time })),
  burst: z.optional(burst),
  lastDigestAt: z.optional(time),
});

export const scopeSubjects = { lock, history, progress, health, events, delivery };

export type Burst = z.infer<typeof burst>;

export type Period = z.infer<typeof period>;
