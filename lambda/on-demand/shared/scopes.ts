// Which of the watched scopes a payload means.
import { isInScope } from '../../../core/settings/scopes';
import { type Scope, scopeName } from '../../../core/util/arn';
import { UserError } from '../../../core/util/errors';
import type { Fleet } from '../../state/fleet';

function notWatched({ account = '*', region = '*' }: Partial<Scope>): UserError {
  const name = scopeName({ account, region });
  return new UserError(
    `${name} is not watched: drift-watch status lists the scopes that are. To add it, change "accounts", "organization", "regions" or "excludeScopes", and deploy.`,
  );
}

/** An account or a region that is left out matches any. */
export function matchingScopes({ scopes }: Fleet, requested: Partial<Scope>): Scope[] {
  const found = scopes.filter((scope) => isInScope(scope, requested));
  if (found.length === 0) throw notWatched(requested);
  return found;
}

/** An account or a region that is left out is that of the home scope. */
export function singleScope({ scopes, home }: Fleet, requested: Partial<Scope>): Scope {
  const wanted = { account: requested.account ?? home.account, region: requested.region ?? home.region };
  const found = scopes.find((scope) => isInScope(scope, wanted));
  if (!found) throw notWatched(wanted);
  return found;
}
