// One scope's stored state. Rows are loaded only when the index says that they are needed.
//
// A row and the index cannot be written at once. So a scan locks the scope before it changes its first row, and unlocks it
// after it has written the index. A lock that has run out shows that a scan died in between, and the index is rebuilt.
import type { Clock } from '../../aws/client/timing';
import { SCAN_TIMEOUT_MINUTES } from '../../core/contract/function-contract';
import { type Scope, scopeName } from '../../core/util/arn';
import { MINUTE } from '../../core/util/time';
import { decode, encode, isStoredAlike } from './codec';
import { itemKeyOf } from './keys';
import type { SubjectRow } from './rows';
import { ScopeIndex } from './scope-index';
import { type ScopeRowChanges, ScopeRowStore } from './scope-row-store';
import { summarize, type Summary } from './summary';
import { requireWritten, Superseded, type Table } from './table';

type RowOf<Type> = Extract<SubjectRow, { type: Type }>;

interface Loaded {
  readonly row: SubjectRow;
  readonly token: string;
}

/** Lambda ends a scan by then, whatever it is doing. */
const LOCK_PERIOD = SCAN_TIMEOUT_MINUTES * MINUTE;

export class ScopeState {
  readonly #index: ScopeIndex;
  readonly #loaded = new Map<string, Loaded | undefined>();
  #lock?: Promise<void>;
  #hasNewVersions = false;

  private constructor(
    private readonly table: Table,
    readonly scope: Scope,
    readonly own: ScopeRowStore,
    private readonly startedAt: number,
  ) {
    this.#index = new ScopeIndex(table, scope);
  }

  /** Loads the scope's own row. Throws Superseded while another scan has the scope locked. */
  static async open(table: Table, scope: Scope, now: number): Promise<ScopeState> {
    const own = await ScopeRowStore.load(table, scope, now);
    const lockLeft = (own.row.lock.lockedUntil ?? now) - now;
    // A lock that lasts longer than any scan was set by a clock that was wrong.
    if (lockLeft > 0 && lockLeft <= LOCK_PERIOD + MINUTE) {
      throw new Superseded(`Another scan of ${scopeName(scope)} is running.`);
    }
    return new ScopeState(table, scope, own, now);
  }

  async loadIndex(): Promise<void> {
    const { lockedUntil, indexShards } = this.own.row.lock;
    const readableShards = await this.#index.load();
    if (lockedUntil === undefined && readableShards === indexShards) return;
    await this.#index.rebuild();
    await this.#takeLock();
  }

  get summaries(): ReadonlyMap<string, Summary> {
    return this.#index.summaries;
  }

  get versions(): ReadonlyMap<string, string> {
    return this.#index.versions;
  }

  setVersion(address: string, version: string | undefined): void {
    if (this.versions.get(address) === version) return;
    if (version === undefined) this.#index.versions.delete(address);
    else this.#index.versions.set(address, version);
    this.#hasNewVersions = true;
  }

  /** Has every listed Pipe and schedule read again, since other settings may watch other ones. */
  forgetVersions(): void {
    for (const address of this.versions.keys()) this.setVersion(address, undefined);
  }

  async load(key: string): Promise<SubjectRow | undefined> {
    return (await this.#load(key))?.row;
  }

  /** Undefined unless there is such a row, of this type. */
  async loadAs<Type extends SubjectRow['type']>(type: Type, key: string): Promise<RowOf<Type> | undefined> {
    const row = await this.load(key);
    return row?.type === type ? (row as RowOf<Type>) : undefined;
  }

  /** Writes only if something changed, and only over what was loaded. */
  async save(key: string, row: SubjectRow): Promise<void> {
    const before = await this.#load(key);
    if (before && isStoredAlike(before.row, row)) return;
    await this.#takeLock();
    const item = encode(itemKeyOf(this.scope, key), row);
    requireWritten(await this.table.put(item, before?.token), this.scope);
    this.#loaded.set(key, { row, token: item.token });
    this.#index.summaries.set(key, summarize(row));
  }

  async remove(key: string): Promise<void> {
    if (!this.summaries.has(key)) return;
    const before = await this.#load(key);
    await this.#takeLock();
    if (before) requireWritten(await this.table.remove(itemKeyOf(this.scope, key), before.token), this.scope);
    this.#loaded.delete(key);
    this.#index.summaries.delete(key);
  }

  /** Frees the memory of a row that the scan is done with. It is loaded again if it is needed after all. */
  release(key: string): void {
    if (this.summaries.get(key)?.sendAt === undefined) this.#loaded.delete(key);
  }

  /** Writes the index if anything changed, and unlocks the scope. A later change locks it again. */
  async close(changes: ScopeRowChanges): Promise<void> {
    if (!this.#lock && !this.#hasNewVersions) return this.own.update(changes);
    await this.#takeLock();
    const indexShards = await this.#index.save();
    await this.own.update({ ...changes, lock: { indexShards, lockedUntil: undefined } });
    this.#lock = undefined;
    this.#hasNewVersions = false;
  }

  /** After an error, lets the next scan start at once. The lock stays, run out, so that it rebuilds the index. */
  async unlockingOnError<T>(clock: Clock, scan: () => Promise<T>): Promise<T> {
    try {
      return await scan();
    } catch (error) {
      if (this.#lock) await this.own.update({ lock: { lockedUntil: clock.now() } }).catch(() => undefined);
      throw error;
    }
  }

  #takeLock(): Promise<void> {
    return (this.#lock ??= this.own.update({ lock: { lockedUntil: this.startedAt + LOCK_PERIOD } }));
  }

  async #load(key: string): Promise<Loaded | undefined> {
    if (this.#loaded.has(key) || !this.summaries.has(key)) return this.#loaded.get(key);
    const item = await this.table.get(itemKeyOf(this.scope, key));
    const row = item && decode(item);
    const loaded = item && row && row.type !== 'scope' ? { row, token: item.token } : undefined;
    this.#loaded.set(key, loaded);
    return loaded;
  }
}
