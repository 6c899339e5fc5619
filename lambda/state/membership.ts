// How long an account of the organisation may be out of reach before that is reported.
import type { GracePeriod } from '../../core/findings/draft';
import type { WatchSettings } from '../../core/settings/settings';
import { DEFAULTS } from '../../core/settings/values';
import { DAY, MINUTE } from '../../core/util/time';
import type { ScopeRow } from './rows';

/** The `about` of the wait for a new account's role. */
const NEW_ACCOUNT = 'new account';

/** The organisation's word on a scope's account. */
export interface Membership {
  /** When it was first listed. */
  readonly foundAt: number;
  /** It was not in the watch's first listing. */
  readonly joinedLater?: true;
}

const wasNeverRead = ({ progress }: ScopeRow): boolean => Object.keys(progress.caughtUpAt).length === 0;

export function signInGrace(membership: Membership, row: ScopeRow, settings: WatchSettings): GracePeriod | undefined {
  const { joinedLater, foundAt } = membership;
  // An account that joins is listed before a StackSet has given it the member role.
  if (wasNeverRead(row)) return joinedLater ? { duration: DAY, since: foundAt, about: NEW_ACCOUNT } : undefined;
  // It may have left the organisation. The accounts are listed again before its next scheduled scan.
  const { intervalMinutes = DEFAULTS.intervalMinutes } = settings;
  return { duration: (intervalMinutes * MINUTE) / 2, about: 'failure' };
}

export const isWaitingForRole = ({ conditions }: Pick<ScopeRow, 'conditions'>): boolean =>
  conditions.some((condition) => condition.state === 'pending' && condition.about === NEW_ACCOUNT);

/** Since when its scans have been unable to enter the account, while that is still to be reported. */
export function signInFailingSince({ conditions }: ScopeRow): number | undefined {
  const pending = conditions.filter((condition) => condition.state === 'pending');
  return pending.find(({ finding, about }) => about !== NEW_ACCOUNT && finding.part === 'account')?.since;
}
