// What any scan of a scope is given, and what it gives back.
import { Failures } from '../../aws/client/failures';
import type { ScopeClient } from '../../aws/client/scope-client';
import { withTags } from '../../aws/client/tag-reader';
import type { Failure } from '../../core/rules/scan-incomplete';
import type { Config } from '../../core/settings/config';
import { HOUR } from '../../core/util/time';
import type { Publish } from '../notify/send';
import type { ScopeState } from '../state/scope-state';
import type { Table } from '../state/table';
import { gathering } from './alerts/fleet-alerts';
import type { CountSubscribers } from './alerts/late-subscribers';
import { evaluationVersion } from './shared/checked';
import type { WatchContext } from './shared/context';
import { periodsNow } from './shared/history-start';
import type { Membership } from './shared/membership';

export interface Watch {
  readonly aws: ScopeClient;
  readonly table: Table;
  readonly publish: Publish;
  /** Without it, the baseline is sent only once. */
  readonly countSubscribers?: CountSubscribers;
  readonly config: Config;
  /** This scope sends its baseline even when there is nothing in it. */
  readonly isHome: boolean;
  /** Other scopes are watched too, and may fail in the same way. */
  readonly isOneOfMany?: boolean;
  readonly accountName?: string;
  /** Alerts give the command that asks this function for a mute. */
  readonly muteFunction?: string;
  /** A hash of the mutes that the policy has beside those of its settings. */
  readonly mutesVersion?: string;
  /** Only for an account that was found in the organisation. */
  readonly membership?: Membership;
  /** Why the organisation's accounts could not be listed. The home scope reports that. */
  readonly listingFailure?: Failure;
}

export interface WatchResult {
  /** It was a whole scan, and not one of hints. */
  readonly isWhole?: true;
  readonly failures: readonly Failure[];
  readonly sent: number;
  /** Why alerts are left in the outbox. */
  readonly undelivered?: string;
  /** The longest time from an event to the alert that it led to, in milliseconds. */
  readonly longestDelay?: number;
  /** When the scope's hints should next be looked at. */
  readonly nextLookAt?: number;
}

const DIGEST_INTERVAL = HOUR;

export function makeContext(
  watch: Watch,
  state: ScopeState,
  now: number,
  events: Pick<WatchContext, 'hints' | 'followed' | 'holdUntil'>,
): WatchContext {
  const { aws, config, publish, table, accountName, muteFunction, membership } = watch;
  const { baseline, periods, lastDigestAt = -DIGEST_INTERVAL } = state.own.row;
  const failures = new Failures();
  return {
    aws: withTags(aws, config, failures),
    config,
    publish: watch.isOneOfMany ? gathering(publish, table) : publish,
    state,
    table,
    origin: { ...state.scope, accountName, muteFunction },
    membership,
    now,
    failures,
    version: evaluationVersion(config, periodsNow(periods, config.settings.families, now)[0]?.from ?? now),
    isBaseline: baseline === 'collecting',
    digestAt: lastDigestAt > now ? now : lastDigestAt + DIGEST_INTERVAL,
    resolutions: new Map(),
    delivered: [],
    ...events,
  };
}

export function resultOf(
  { failures, delivered }: WatchContext,
  undelivered?: string,
  nextLookAt?: number,
): WatchResult {
  const delays = delivered.flatMap(({ delay }) => delay ?? []);
  const longestDelay = delays.length > 0 ? Math.max(...delays) : undefined;
  return { failures: failures.all, sent: delivered.length, undelivered, longestDelay, nextLookAt };
}
