// The mutes that were added with no deploy. Each is one item, which DynamoDB removes some time after it has ended.
import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { MUTES_PARTITION } from '../../core/contract/function-contract';
import type { RuleId } from '../../core/rules';
import { digest, tryParse } from '../../core/util/json';
import { DAY } from '../../core/util/time';
import { SCHEMA_VERSION } from './codec';
import { name, severity, text } from './parts';
import type { Table, TableItem } from './table';

/** A mute that was ended early stays for this long, so that every scope's next scan sees that it changed. */
const KEPT_AFTER_END = 2 * DAY;

const storedMute = z.object({
  resource: text,
  rule: z.optional(name<RuleId>()),
  part: z.optional(text),
  maxSeverity: z.optional(severity),
  account: z.optional(text),
  /** In ISO 8601. */
  until: z.iso.datetime(),
  reason: text,
  by: z.optional(text),
});

export type StoredMute = z.infer<typeof storedMute>;

/** A mute with no limits has the key that every release has given it, so that a stored one can be replaced or ended. */
function keyOf({ resource, rule, account, part, maxSeverity }: StoredMute): string {
  const limits = part === undefined && maxSeverity === undefined ? [] : [part, maxSeverity];
  return digest([resource, rule, account, ...limits]);
}

export class MuteStore {
  private constructor(
    private readonly table: Table,
    private readonly items: readonly TableItem[],
  ) {}

  static async load(table: Table): Promise<MuteStore> {
    return new MuteStore(table, await table.query(MUTES_PARTITION));
  }

  /** Ended ones included. A damaged item mutes nothing. */
  get mutes(): StoredMute[] {
    return this.items.flatMap(({ data }) => storedMute.safeParse(tryParse(data)).data ?? []);
  }

  /** Replaces any mute of the same findings. False if someone else has changed that one meanwhile. */
  save(mute: StoredMute): Promise<boolean> {
    const key = keyOf(mute);
    const expiresAt = Math.ceil((Date.parse(mute.until) + KEPT_AFTER_END) / 1000);
    const item = { partition: MUTES_PARTITION, key, schemaVersion: SCHEMA_VERSION, open: false, expiresAt };
    const replaced = this.items.find((stored) => stored.key === key);
    return this.table.put({ ...item, token: randomUUID(), data: JSON.stringify(mute) }, replaced?.token);
  }
}

/** With "allowMuting" off, mutes that were added before no longer count. */
export async function loadMutes(table: Table, allowMuting = false): Promise<StoredMute[]> {
  return allowMuting ? (await MuteStore.load(table)).mutes : [];
}
