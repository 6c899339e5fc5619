import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { stableJson } from '../../core/util/json';
import { decode, encode } from './codec';
import { addressOf, familyKey, SCOPE_KEY } from './keys';
import type { FamilyRow, ScopeRow, StateRow } from './rows';
import type { Table } from './table';

/** SQS can deliver a message twice. The scan that loses a write stops, and leaves the scope to the other. */
export class Superseded extends UserError {
  override readonly name = 'Superseded';
}

interface Loaded {
  readonly row: StateRow;
  readonly token: string;
}

function isEmpty(row: StateRow): boolean {
  if (row.type === 'scope' || row.conditions.length + row.outbox.length > 0) return false;
  return row.type === 'launcher' || (!row.position && row.cached.length === 0);
}

/** The quick comparison settles most; the slow one allows for keys in another order. */
const isSame = (a: StateRow, b: StateRow): boolean =>
  JSON.stringify(a) === JSON.stringify(b) || stableJson(a) === stableJson(b);

/** One scope's stored rows. A write happens only when something changed, and only over what was loaded. */
export class ScopeState {
  readonly #loaded = new Map<string, Loaded>();

  private constructor(
    private readonly table: Table,
    readonly scope: Scope,
  ) {}

  static async load(table: Table, scope: Scope): Promise<ScopeState> {
    const state = new ScopeState(table, scope);
    const [own, others] = await Promise.all([table.get(addressOf(scope, SCOPE_KEY)), table.query(scopeName(scope))]);
    if (own) state.#loaded.set(SCOPE_KEY, { row: decode(own), token: own.token });
    for (const item of others) state.#loaded.set(item.key, { row: decode(item), token: item.token });
    return state;
  }

  get(key: string): StateRow | undefined {
    return this.#loaded.get(key)?.row;
  }

  get scopeRow(): ScopeRow | undefined {
    const row = this.get(SCOPE_KEY);
    return row?.type === 'scope' ? row : undefined;
  }

  familyRow(family: string): FamilyRow {
    const row = this.get(familyKey(family));
    return row?.type === 'family' ? row : { type: 'family', conditions: [], outbox: [], cached: [], recurrences: [] };
  }

  entries(): [key: string, row: StateRow][] {
    return [...this.#loaded].map(([key, { row }]) => [key, row]);
  }

  async save(key: string, row: StateRow): Promise<void> {
    const before = this.#loaded.get(key);
    const address = addressOf(this.scope, key);
    if (isEmpty(row)) {
      if (before) this.#requireWritten(await this.table.remove(address, before.token));
      this.#loaded.delete(key);
      return;
    }
    if (before && isSame(before.row, row)) return;
    const item = encode(address, row);
    this.#requireWritten(await this.table.put(item, before?.token));
    this.#loaded.set(key, { row, token: item.token });
  }

  #requireWritten(isWritten: boolean): void {
    if (!isWritten) throw new Superseded(`Another scan of ${scopeName(this.scope)} wrote first.`);
  }
}
