// What a launcher's own description tells of its past: when something happened, and seldom what.
import { type Launcher, launcherId, launcherLabel } from '../launcher/launcher';
import type { Scope } from '../util/arn';
import { isWithin, type TimeWindow } from './changes';
import type { JournalEntry, JournalKind } from './entry';

interface DatedEvent {
  readonly time: number;
  readonly kind: JournalKind;
  readonly what: string;
}

function datedEvents({ modifiedAt }: Launcher): DatedEvent[] {
  if (modifiedAt === undefined) return [];
  return [{ time: modifiedAt, kind: 'launcher', what: 'was modified; AWS does not say how' }];
}

export function datedLauncherEntries(launcher: Launcher, scope: Scope, window: TimeWindow): JournalEntry[] {
  const events = datedEvents(launcher).filter(({ time }) => isWithin(window, time));
  return events.map(({ time, kind, what }) => ({
    id: `${launcherId(launcher)}@${time}`,
    at: new Date(time).toISOString(),
    account: scope.account,
    region: scope.region,
    kind,
    resource: launcher.resource,
    family: launcher.reference?.family,
    title: `${launcherLabel(launcher)} ${what}`,
    changes: [],
  }));
}
