// Says once what is true of many scopes.
import { type Scope, scopeName } from '../util/arn';
import { groupBy } from '../util/collections';
import { shortList } from '../util/words';

const MAX_SCOPES_NAMED = 5;
const PLACEHOLDER = '<scopes>';

export function scopeList(scopes: readonly Scope[]): string {
  return shortList(scopes.map(scopeName), MAX_SCOPES_NAMED);
}

export interface ScopeNotes extends Scope {
  readonly notes: readonly string[];
}

/** Notes that differ only in the scope that they name become one, which names them all. */
export function joinNotes(scopes: readonly ScopeNotes[]): string[] {
  const all = scopes.flatMap((scope) =>
    scope.notes.map((note) => ({ scope, pattern: note.replace(scopeName(scope), PLACEHOLDER) })),
  );
  return [...groupBy(all, ({ pattern }) => pattern)].map(([pattern, alike]) => {
    const list = scopeList(alike.map(({ scope }) => scope));
    return pattern.includes(PLACEHOLDER) ? pattern.replace(PLACEHOLDER, list) : `${list}: ${pattern}`;
  });
}
