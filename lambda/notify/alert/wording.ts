// What email and the channels say alike of an alert and its entries.
import type { Alert } from '../../../core/findings/alert';
import { affectsAccess } from '../../../core/findings/group';
import { isOutage } from '../../../core/task/outage';
import { timestamp } from '../../../core/util/time';
import type { Entry } from '../../../core/wording/entry';
import { attribution, scopeText } from '../../../core/wording/finding';

const MAX_NAMES = 50;

/** A critical entry, or one with a change of access, is never left out, shortened or reduced to a count. */
export function isEssential({ severity, members }: Entry): boolean {
  return severity === 'critical' || members.flat().some(({ changes = [] }) => changes.some(affectsAccess));
}

/** How many of an entry's subjects are named. */
export const maxNames = (entry: Entry): number => (isEssential(entry) ? Infinity : MAX_NAMES);

/** An outage's author and time are those of the change before it. */
export function whoAndWhen(entry: Entry, now?: number): string {
  const text = attribution(entry, now);
  return isOutage(entry) && entry.by ? `changed by ${text}` : text;
}

export function introduction({ kind }: Alert): string | undefined {
  switch (kind) {
    case 'test':
      return 'Someone ran the test-alert action. Nothing is wrong.';
    case 'baseline':
      return 'The watch is running. Earlier revisions raise no alert; from now on you hear of what changes.';
    case 'findings':
      return undefined;
  }
}

export const footer = (alert: Alert): string => `ecs-drift-watch, ${scopeText(alert)}, ${timestamp(alert.at)}`;
