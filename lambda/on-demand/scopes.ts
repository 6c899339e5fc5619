// Which of the watched scopes a payload means.
import { type Scope, scopeName } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import type { WatchConfig } from '../runtime/config';

export function isInScope(scope: Scope, { account = scope.account, region = scope.region }: Partial<Scope>): boolean {
  return account === scope.account && region === scope.region;
}

function notWatched({ account = '*', region = '*' }: Partial<Scope>): UserError {
  const name = scopeName({ account, region });
  return new UserError(`${name} is not watched: add it to "accounts" and "regions" in the settings, and deploy.`);
}

/** An account or a region that is left out matches any. */
export function matchingScopes({ scopes }: WatchConfig, requested: Partial<Scope>): Scope[] {
  const found = scopes.filter((scope) => isInScope(scope, requested));
  if (found.length === 0) throw notWatched(requested);
  return found;
}

/** An account or a region that is left out is that of the home scope. */
export function singleScope({ scopes, home }: WatchConfig, requested: Partial<Scope>): Scope {
  const wanted = { account: requested.account ?? home.account, region: requested.region ?? home.region };
  const found = scopes.find((scope) => isInScope(scope, wanted));
  if (!found) throw notWatched(wanted);
  return found;
}
