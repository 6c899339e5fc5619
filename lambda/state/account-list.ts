// The organisation's accounts, as they were last listed.
import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import { ACCOUNTS_PARTITION } from '../../core/contract/function-contract';
import type { Failure } from '../../core/reads/failure';
import { tryParse } from '../../core/util/json';
import { SCHEMA_VERSION } from './codec';
import { list, name, text, time } from './parts';
import type { Table } from './table';

const storedAccount = z.object({
  id: text,
  name: z.optional(text),
  foundAt: time,
  /** It was not in the watch's first listing. */
  joinedLater: z.optional(z.literal(true)),
  /** Since when the listings have lacked it. It is no longer scanned. */
  missingSince: z.optional(time),
});

const failure: z.ZodMiniType<Failure> = z.object({
  part: z.literal('organization'),
  action: text,
  cause: name<Failure['cause']>(),
  code: text,
});

const accountList = z.object({
  /** A hash of the settings that it was last tried under. */
  source: text,
  triedAt: time,
  /** Why that try failed. */
  failure: z.optional(failure),
  /** The last listing that worked. */
  listing: z.optional(z.object({ at: time, accounts: list(storedAccount) })),
});

export type StoredAccount = z.infer<typeof storedAccount>;
export type AccountList = z.infer<typeof accountList>;

export interface LoadedAccountList {
  /** Absent before the first try, and if the item is damaged. The next listing then replaces it. */
  readonly list?: AccountList;
  readonly token?: string;
}

export async function loadAccountList(table: Table): Promise<LoadedAccountList> {
  const [item] = await table.query(ACCOUNTS_PARTITION);
  return { list: item && accountList.safeParse(tryParse(item.data)).data, token: item?.token };
}

/** False if another invocation has stored one since `token` was loaded. */
export function saveAccountList(table: Table, accounts: AccountList, token: string | undefined): Promise<boolean> {
  const item = { partition: ACCOUNTS_PARTITION, key: 'list', schemaVersion: SCHEMA_VERSION, open: false };
  return table.put({ ...item, token: randomUUID(), data: JSON.stringify(accounts) }, token);
}
