// The scope's own row. It is also the scope's lock, so its writes go one after another.
import type { Scope } from '../../core/util/arn';
import { decode, encode, isStoredAlike } from './codec';
import { itemKeyOf, SCOPE_KEY } from './keys';
import { type AlertState, NO_ALERTS, type ScopeRow } from './rows';
import type { scopeSubjects } from './scope-subjects';
import { requireWritten, type Table } from './table';

const firstRow = (now: number): ScopeRow => ({
  type: 'scope',
  ...NO_ALERTS,
  lock: {},
  history: { firstScanAt: now, periods: [] },
  progress: { bookmarks: {}, caughtUpAt: {} },
  health: {},
  events: {},
  delivery: { baseline: 'collecting' },
});

/** What a subject's changes leave out stays as it is. */
export type ScopeRowChanges = Partial<AlertState> & {
  readonly [Name in keyof typeof scopeSubjects]?: Partial<ScopeRow[Name]>;
};

function withChanges(row: ScopeRow, changes: ScopeRowChanges): ScopeRow {
  return {
    ...row,
    ...changes,
    lock: { ...row.lock, ...changes.lock },
    history: { ...row.history, ...changes.history },
    progress: { ...row.progress, ...changes.progress },
    health: { ...row.health, ...changes.health },
    events: { ...row.events, ...changes.events },
    delivery: { ...row.delivery, ...changes.delivery },
  };
}

export class ScopeRowStore {
  #lastWrite: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly table: Table,
    private readonly scope: Scope,
    private current: ScopeRow,
    private token: string | undefined,
  ) {}

  /** A scope that was never scanned gets a row that is not stored yet. */
  static async load(table: Table, scope: Scope, now: number): Promise<ScopeRowStore> {
    const item = await table.get(itemKeyOf(scope, SCOPE_KEY));
    const row = item && decode(item);
    return new ScopeRowStore(table, scope, row?.type === 'scope' ? row : firstRow(now), item?.token);
  }

  get row(): ScopeRow {
    return this.current;
  }

  /** Writes only if something changes. */
  update(changes: ScopeRowChanges): Promise<void> {
    const write = this.#lastWrite.then(() => this.#write(withChanges(this.current, changes)));
    this.#lastWrite = write.catch(() => undefined);
    return write;
  }

  async #write(row: ScopeRow): Promise<void> {
    if (isStoredAlike(row, this.current)) return;
    const item = encode(itemKeyOf(this.scope, SCOPE_KEY), row);
    requireWritten(await this.table.put(item, this.token), this.scope);
    this.current = row;
    this.token = item.token;
  }
}
