// Works out which scopes a tick queues, and which of them count for the alarm. Pure.
import type { WatchSettings } from '../../core/settings/settings';
import { type Scope, scopeName } from '../../core/util/arn';
import { type Fleet, mayComeBack } from '../state/fleet';
import { healthOf, isFresh, type ScopeRows } from '../state/health';

function scopeOfName(name: string): Scope {
  const [account = '', region = ''] = name.split('/');
  return { account, region };
}

/** Scopes that are no longer watched, and whose row does not say so yet. Each gets one last request, which ends its history. */
export function removedScopes(fleet: Fleet, rows: ScopeRows): Scope[] {
  const watched = new Set(fleet.scopes.map(scopeName));
  const unwatched = [...rows].filter(
    ([name, row]) => !watched.has(name) && row !== undefined && row.history.periods.length > 0,
  );
  return unwatched.map(([name]) => scopeOfName(name)).filter((scope) => !mayComeBack(fleet, scope));
}

/** Their names. An account that has just been found has had no time for a scan. */
export function staleScopes(
  { scopes, members }: Fleet,
  rows: ScopeRows,
  settings: WatchSettings,
  now: number,
): string[] {
  // Nothing else could report that no scope is left.
  if (scopes.length === 0) return ['(no scope is watched)'];
  const isNew = ({ account }: Scope): boolean => isFresh(members.get(account)?.foundAt, settings, now);
  const stale = healthOf(rows, scopes, settings, now).filter((scope) => scope.stale && !isNew(scope));
  return stale.map(scopeName);
}
