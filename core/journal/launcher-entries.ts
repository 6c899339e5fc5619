// Journal entries from the times in a launcher's description. AWS says when it changed, but rarely how.
import { launcherLabel } from '../kinds';
import { type Launcher, launcherId } from '../launcher/launcher';
import { referenceName, type Scope } from '../util/arn';
import { isWithin, type TimeWindow } from './changes';
import type { JournalEntry, JournalKind } from './entry';

interface DatedEvent {
  readonly time: number;
  readonly kind: JournalKind;
  readonly what: string;
}

/** AWS dates a launcher's creation, and the modification or deployment that comes with it, moments apart. */
const SAME_EVENT_TOLERANCE = 5_000;

const isSameEvent = (time: number, other: number | undefined): boolean =>
  other !== undefined && Math.abs(time - other) <= SAME_EVENT_TOLERANCE;

function datedEvents({ createdAt, modifiedAt, deployedAt, rollback, reference }: Launcher): DatedEvent[] {
  const events: DatedEvent[] = [];
  if (createdAt !== undefined) events.push({ time: createdAt, kind: 'launcher', what: 'was created' });
  if (modifiedAt !== undefined && !isSameEvent(modifiedAt, createdAt)) {
    events.push({ time: modifiedAt, kind: 'launcher', what: 'was modified; AWS does not say how' });
  }
  if (rollback?.at !== undefined) {
    const from = rollback.from ? ` from ${referenceName(rollback.from)}` : '';
    events.push({ time: rollback.at, kind: 'rollback', what: `was rolled back${from}` });
  }
  if (deployedAt !== undefined && !isSameEvent(deployedAt, createdAt) && !isSameEvent(deployedAt, rollback?.at)) {
    const revision = reference ? ` of ${referenceName(reference)}` : '';
    events.push({ time: deployedAt, kind: 'launcher', what: `started a deployment${revision}` });
  }
  return events;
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
