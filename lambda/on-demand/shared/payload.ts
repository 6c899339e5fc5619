// The payloads of the on-demand function, and which of the watched scopes each means.
import * as z from 'zod/mini';
import { SEVERITIES } from '../../../core/findings/finding';
import { RULE_IDS } from '../../../core/rules';
import { isInScope } from '../../../core/settings/scopes';
import { accountId, regionName } from '../../../core/settings/values';
import { type Scope, scopeName } from '../../../core/util/arn';
import { UserError, validate } from '../../../core/util/errors';
import type { Fleet } from '../../state/fleet';

const scope = { account: z.optional(accountId), region: z.optional(regionName) };
const optionalCount = z.optional(z.int().check(z.minimum(1), z.maximum(1000)));
const time = z.string('must be a duration such as "1h", or an ISO 8601 time, in quotes');

const mutableRule = z.enum(RULE_IDS.filter((id) => id !== 'mute-added'));
const shortText = z.string().check(z.trim(), z.minLength(1), z.maxLength(300));
const mutedFindings = {
  /** A service's ARN alone may have over 500 characters. */
  resource: z.string().check(z.trim(), z.minLength(1), z.maxLength(1000)),
  /** One rule, or a list of them. */
  rule: z.optional(
    z.pipe(
      z.transform((given: unknown) => [given].flat()),
      z.array(mutableRule).check(z.minLength(1)),
    ),
  ),
  part: z.optional(z.string().check(z.minLength(1), z.maxLength(1000))),
  maxSeverity: z.optional(z.enum(SEVERITIES)),
  account: scope.account,
};

const PAYLOADS = {
  scan: z.strictObject({ action: z.literal('scan'), ...scope, depth: optionalCount }),
  diff: z.strictObject({ action: z.literal('diff'), ...scope, before: z.string(), after: z.string() }),
  history: z.strictObject({ action: z.literal('history'), ...scope, family: z.string(), limit: optionalCount }),
  changes: z.strictObject({
    action: z.literal('changes'),
    ...scope,
    since: time,
    until: z.optional(time),
    family: z.optional(z.string().check(z.minLength(1), z.maxLength(1000))),
  }),
  run: z.strictObject({ action: z.literal('run'), ...scope }),
  status: z.strictObject({ action: z.literal('status'), ...scope }),
  doctor: z.strictObject({ action: z.literal('doctor'), ...scope }),
  mute: z.strictObject({
    action: z.literal('mute'),
    ...mutedFindings,
    for: z.string('must be a duration of up to 30 days, such as "2d", in quotes'),
    reason: shortText,
    by: z.optional(shortText),
  }),
  unmute: z.strictObject({ action: z.literal('unmute'), ...mutedFindings }),
  'test-alert': z.strictObject({ action: z.literal('test-alert'), ...scope }),
};

type Action = keyof typeof PAYLOADS;
export type PayloadOf<A extends Action> = z.infer<(typeof PAYLOADS)[A]>;
export type Payload = PayloadOf<Action>;

const envelope = z.looseObject({ action: z.optional(z.enum(Object.keys(PAYLOADS) as Action[])) });

export function parsePayload(event: unknown): Payload {
  const { action = 'scan', ...rest } = validate(envelope, event ?? {}, 'Bad payload');
  return validate<Payload>(PAYLOADS[action], { action, ...rest }, `Bad payload for "${action}"`);
}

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
