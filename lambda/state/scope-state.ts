import { randomUUID } from 'node:crypto';
import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { stableJson } from '../../core/util/json';
import { addressOf, decode, EMPTY, isOpen, SCHEMA_VERSION, SCOPE_KEY, type Subject } from './records';
import type { Row, Table } from './table';

/** SQS can deliver a message twice. The scan that loses a write stops, and leaves the scope to the other. */
export class Superseded extends UserError {
  override readonly name = 'Superseded';
}

interface Loaded {
  readonly subject: Subject;
  readonly token: string;
}

const isEmpty = ({ conditions, outbox, scope, family }: Subject): boolean =>
  conditions.length + outbox.length === 0 && !scope && !family;

/** One scope's stored subjects. A write happens only when something changed, and only over what was loaded. */
export class ScopeState {
  private constructor(
    private readonly table: Table,
    readonly scope: Scope,
    private readonly loaded: Map<string, Loaded>,
  ) {}

  static async load(table: Table, scope: Scope): Promise<ScopeState> {
    const [own, rows] = await Promise.all([table.get(addressOf(scope, SCOPE_KEY)), table.query(scopeName(scope))]);
    const entry = (key: string, row: Row): [string, Loaded] => [key, { subject: decode(row), token: row.token }];
    return new ScopeState(
      table,
      scope,
      new Map([...(own ? [entry(SCOPE_KEY, own)] : []), ...rows.map((row) => entry(row.key, row))]),
    );
  }

  get(key: string): Subject {
    return this.loaded.get(key)?.subject ?? EMPTY;
  }

  entries(): [key: string, subject: Subject][] {
    return [...this.loaded].map(([key, { subject }]) => [key, subject]);
  }

  async save(key: string, subject: Subject): Promise<void> {
    const before = this.loaded.get(key);
    const address = addressOf(this.scope, key);
    if (isEmpty(subject)) {
      if (before) this.#mustHaveWon(await this.table.remove(address, before.token));
      this.loaded.delete(key);
      return;
    }
    // The quick comparison settles most; the slow one allows for keys in another order.
    const data = JSON.stringify(subject);
    if (before && (data === JSON.stringify(before.subject) || stableJson(subject) === stableJson(before.subject)))
      return;
    const row: Row = {
      ...address,
      schemaVersion: SCHEMA_VERSION,
      token: randomUUID(),
      open: subject.conditions.some(isOpen),
      data,
    };
    this.#mustHaveWon(await this.table.put(row, before?.token));
    this.loaded.set(key, { subject, token: row.token });
  }

  #mustHaveWon(won: boolean): void {
    if (!won) throw new Superseded(`Another scan of ${scopeName(this.scope)} wrote first.`);
  }
}
