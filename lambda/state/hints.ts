// The hints that wait for one scope.
import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { concurrently } from '../../aws/client/timing';
import { HINT_PARTITION_PREFIX } from '../../core/contract/function-contract';
import type { Hint, HintSubject } from '../../core/events/hint';
import { LAUNCHER_KINDS } from '../../core/launcher/launcher';
import { lastTwoCalls, REFUSAL_REASONS, type RefusedCall } from '../../core/task/refusal';
import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { digest, tryParse } from '../../core/util/json';
import { DAY, HOUR } from '../../core/util/time';
import { queryItem, type Table, type TableItem } from './table';

const HINT_VERSION = 1;
/** By then the schedule has found any change, and ECS may have forgotten a stopped task. */
const HINT_LIFETIME = HOUR;

/** Nothing else shows a refusal, so its hint outlasts an outage of the watch. */
const REFUSAL_LIFETIME = 2 * DAY;

const lifetimeOf = ({ subject }: Hint): number => (subject.type === 'refusal' ? REFUSAL_LIFETIME : HINT_LIFETIME);

export interface StoredHint extends Hint {
  readonly receivedAt: number;
  /** When to follow it, or to follow it again. */
  readonly dueAt: number;
  /** How often it was followed without finding what it points at. */
  readonly misses: number;
}

const text = z.string();
const flag = z.optional(z.literal(true));

const subject: z.ZodMiniType<HintSubject> = z.discriminatedUnion('type', [
  z.object({ type: z.literal('family'), family: text, revision: z.optional(z.number()), isRemoval: flag }),
  z.object({ type: z.literal('launcher'), kind: z.enum(LAUNCHER_KINDS), address: text, mayBeNew: flag }),
  z.object({
    type: z.literal('task'),
    task: text,
    cluster: text,
    definition: text,
    kind: z.optional(z.enum(LAUNCHER_KINDS)),
    failedToStart: flag,
  }),
  z.object({
    type: z.literal('refusal'),
    role: text,
    reason: z.enum(REFUSAL_REASONS),
    family: z.optional(text),
    cluster: z.optional(text),
    starter: z.optional(
      z.object({ kind: z.enum(LAUNCHER_KINDS), name: z.optional(text), isCut: z.optional(z.boolean()) }),
    ),
  }),
  z.object({ type: z.literal('scope') }),
]);

const storedHint: z.ZodMiniType<StoredHint> = z.object({
  eventId: text,
  scope: z.object({ account: text, region: text }),
  subject,
  at: z.number(),
  by: z.optional(text),
  earlier: z.optional(z.object({ eventId: text, at: z.number() })),
  receivedAt: z.number(),
  dueAt: z.number(),
  misses: z.number(),
});

const hintPartition = (scope: Scope): string => HINT_PARTITION_PREFIX + scopeName(scope);

/** It sorts before every character of a digest, so failures are on the first page however many hints wait. */
const FAILURE_PREFIX = '!';

/** A task that failed, or a call that started none. */
export const isFailure = ({ subject }: Hint): boolean => subject.type === 'task' || subject.type === 'refusal';
const isFailureKey = (key: string): boolean => key.startsWith(FAILURE_PREFIX);

/** A repeated event has the same key. So have failures that are alike, which makes a crash loop one hint. */
export function hintKey({ eventId, subject }: Hint): string {
  if (subject.type === 'refusal') return FAILURE_PREFIX + digest(subject);
  if (subject.type !== 'task') return digest([eventId, subject]);
  const { definition, cluster, kind, failedToStart } = subject;
  return FAILURE_PREFIX + digest([definition, cluster, kind, failedToStart]);
}

export function encodeHint(hint: StoredHint): TableItem {
  return {
    partition: hintPartition(hint.scope),
    key: hintKey(hint),
    schemaVersion: HINT_VERSION,
    token: randomUUID(),
    open: false,
    data: JSON.stringify(hint),
    expiresAt: Math.ceil((hint.receivedAt + lifetimeOf(hint)) / 1000),
  };
}

/** Undefined for a hint that is damaged, or that a newer release wrote. */
function decodeHint({ schemaVersion, data }: TableItem): StoredHint | undefined {
  if (schemaVersion > HINT_VERSION) return undefined;
  return storedHint.safeParse(tryParse(data)).data;
}

export const callsIn = (hint: Hint): RefusedCall[] => (hint.earlier ? [hint, hint.earlier] : [hint]);

/** One hint in the place of two with the same key. It takes two refusals to show a lack of room, so both are kept. */
export function mergeHints<H extends Hint>(hint: H, other: Hint | undefined): H {
  if (!other) return hint;
  if (hint.subject.type !== 'refusal') return other.at > hint.at ? { ...hint, at: other.at } : hint;
  const [last, earlier] = lastTwoCalls([...callsIn(hint), ...callsIn(other)]);
  return { ...hint, ...last, earlier };
}

const MAX_WRITE_ATTEMPTS = 5;

/**
 * Stores a hint in the place of the one with its key. The new token keeps a scan that has read the old one from
 * removing it. Only a scan or another batch can get in between, so a few attempts are enough.
 */
export async function replaceHint(table: Table, hint: StoredHint): Promise<void> {
  const address = { partition: hintPartition(hint.scope), key: hintKey(hint) };
  for (let attempt = 0; attempt < MAX_WRITE_ATTEMPTS; attempt++) {
    const stored = await queryItem(table, address);
    const item = encodeHint(mergeHints(hint, stored && decodeHint(stored)));
    if (await table.put(item, stored?.token)) return;
  }
  throw new UserError(
    `A hint for ${scopeName(hint.scope)} kept changing while it was stored. SQS will deliver it again.`,
  );
}

export class Inbox {
  readonly #rows = new Map<StoredHint, TableItem>();
  readonly #useless: TableItem[] = [];

  private constructor(private readonly table: Table) {}

  /** Loads every failure, and the page on which the other hints begin. It holds about 2,000: the rest are found when these are gone. */
  static async load(table: Table, scope: Scope, now: number): Promise<Inbox> {
    const inbox = new Inbox(table);
    for await (const page of table.queryPages(hintPartition(scope))) {
      for (const row of page) inbox.#add(row, now);
      if (!page.every(({ key }) => isFailureKey(key))) break;
    }
    return inbox;
  }

  /** Oldest first. */
  get hints(): StoredHint[] {
    return [...this.#rows.keys()].sort((a, b) => a.receivedAt - b.receivedAt || a.at - b.at);
  }

  async remove(hint: StoredHint): Promise<void> {
    const row = this.#rows.get(hint);
    if (row) await this.table.remove(row, row.token);
    this.#rows.delete(hint);
  }

  async update(hint: StoredHint, changes: Partial<Pick<StoredHint, 'dueAt' | 'misses'>>): Promise<void> {
    const stored = this.#rows.get(hint);
    if (!stored) return;
    const updated = { ...hint, ...changes };
    const row = { ...encodeHint(updated), key: stored.key };
    const isWritten = await this.table.put(row, stored.token);
    this.#rows.delete(hint);
    if (isWritten) this.#rows.set(updated, row);
  }

  /** DynamoDB takes days to remove what has expired, and until then it would fill the page. */
  async removeUseless(): Promise<void> {
    await concurrently(this.#useless.splice(0), (row) => this.table.remove(row, row.token));
  }

  #add(row: TableItem, now: number): void {
    const hint = decodeHint(row);
    if (hint && Math.abs(now - hint.receivedAt) < lifetimeOf(hint)) this.#rows.set(hint, row);
    else this.#useless.push(row);
  }
}
