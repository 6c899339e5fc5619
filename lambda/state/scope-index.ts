// A compact copy of what a scan must know of every row, so that a quiet scan loads none. The rows are the truth.
import { randomBytes, randomUUID } from 'node:crypto';
import { concurrently } from '../../aws/client/timing';
import { type Scope, scopeName } from '../../core/util/arn';
import { decode, SCHEMA_VERSION } from './codec';
import { decompress, type Entry, toShards } from './index-shards';
import { indexPartition } from './keys';
import { summarize, type Summary } from './summary';
import { requireWritten } from './superseded';
import type { Table, TableItem } from './table';

const isCurrent = ({ schemaVersion }: TableItem): boolean => schemaVersion === SCHEMA_VERSION;

export class ScopeIndex {
  /** By row key. */
  readonly summaries = new Map<string, Summary>();
  /** The version at which each listed Pipe and schedule was last judged, by address. Losing one only costs a read. */
  readonly versions = new Map<string, string>();
  /** Every stored shard, also those that are damaged or of an older version. */
  #items: TableItem[] = [];
  /** The first entry of each shard that can be used as it is. */
  #starts: Entry[] = [];

  constructor(
    private readonly table: Table,
    private readonly scope: Scope,
  ) {}

  /**
   * Gives the number of shards that can be used as they are. Those of an older version are read all the same, since they
   * may hold the only copy of a cursor, which `rebuild` keeps.
   */
  async load(): Promise<number> {
    this.#items = await this.table.query(indexPartition(this.scope));
    this.#starts = [];
    for (const item of this.#items) {
      const entries = item.schemaVersion > SCHEMA_VERSION ? [] : decompress(item.data);
      if (isCurrent(item) && entries[0]) this.#starts.push(entries[0]);
      for (const [key, value] of entries) {
        if (typeof value === 'string') this.versions.set(key, value);
        else this.summaries.set(key, value);
      }
    }
    return this.#starts.length;
  }

  /** Makes it again from the rows: after a crash, an upgrade, or a deleted item. */
  async rebuild(): Promise<void> {
    const before = new Map(this.summaries);
    for (const [key, { cursor }] of this.summaries) {
      if (cursor === undefined) this.summaries.delete(key);
      else this.summaries.set(key, { cursor });
    }
    for await (const page of this.table.queryPages(scopeName(this.scope))) {
      for (const item of page) {
        const row = decode(item);
        if (row.type !== 'scope') this.summaries.set(item.key, summarize(row));
      }
    }
    // A launcher that has lost its row must be read again, although it was not modified.
    for (const [key, { launcher }] of before) {
      if (launcher && !this.summaries.has(key)) this.versions.delete(launcher.address);
    }
  }

  /** Writes the shards that differ from what is stored, removes those that are left over, and gives their number. */
  async save(): Promise<number> {
    const { table, scope } = this;
    const partition = indexPartition(scope);
    const shards = toShards([...this.summaries, ...this.versions], this.#starts);
    const storedByData = new Map(this.#items.filter(isCurrent).map((item) => [item.data, item]));
    const items = shards.flatMap(({ data }) => storedByData.get(data) ?? []);
    const outdated = this.#items.filter((item) => !items.includes(item));
    const changed = shards.filter(({ data }) => !storedByData.has(data));

    // A shard's key means nothing, so a changed one may take the place of any that is outdated.
    await concurrently(changed, async ({ data }) => {
      const replaced = outdated.shift();
      const key = replaced?.key ?? randomBytes(6).toString('hex');
      const item = { partition, key, schemaVersion: SCHEMA_VERSION, token: randomUUID(), open: false, data };
      requireWritten(await table.put(item, replaced?.token), scope);
      items.push(item);
    });
    await concurrently(outdated, async (item) => requireWritten(await table.remove(item, item.token), scope));
    this.#items = items;
    this.#starts = shards.map(({ start }) => start);
    return shards.length;
  }
}
