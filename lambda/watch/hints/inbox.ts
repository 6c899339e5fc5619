// The hints that wait for one scope.
import { concurrently } from '../../../aws/client/concurrently';
import type { Scope } from '../../../core/util/arn';
import {
  decodeHint,
  encodeHint,
  HINT_LIFETIME,
  hintPartition,
  isTaskKey,
  type StoredHint,
} from '../../state/hint-rows';
import type { Table, TableItem } from '../../state/table';

export class Inbox {
  readonly #rows = new Map<StoredHint, TableItem>();
  readonly #useless: TableItem[] = [];

  private constructor(private readonly table: Table) {}

  /** Loads every failed task, and the page on which the other hints begin. It holds about 2,000: the rest are found when these are gone. */
  static async load(table: Table, scope: Scope, now: number): Promise<Inbox> {
    const inbox = new Inbox(table);
    for await (const page of table.queryPages(hintPartition(scope))) {
      for (const row of page) inbox.#add(row, now);
      if (!page.every(({ key }) => isTaskKey(key))) break;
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
    if (hint && Math.abs(now - hint.receivedAt) < HINT_LIFETIME) this.#rows.set(hint, row);
    else this.#useless.push(row);
  }
}
