// What the stored state says of the scans, the events and the mutes.
import { type DoctorCheck, failed, type ListedMute, passed, remark } from '../../../core/contract/answers';
import { muteTarget } from '../../../core/settings/mute';
import type { WatchSettings } from '../../../core/settings/settings';
import { DEFAULTS } from '../../../core/settings/values';
import { unique } from '../../../core/util/collections';
import { ago } from '../../../core/util/time';
import { plural } from '../../../core/util/words';
import { scopeList } from '../../../core/wording/subject';
import type { ScopeHealth } from '../../state/health';

const RUNBOOK = 'run drift-watch status, and follow docs/runbook.md#stale-scopes';
const CHECK_EVENT_PATH =
  "if a deploy there has not been seen within seconds, check that a CloudTrail trail logs write events, and that a member has the template from drift-watch member-role --event-queues, in the watch's region";

function latest(times: readonly (number | undefined)[], now: number): string | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? ago(new Date(Math.max(...known)).toISOString(), now) : undefined;
}

export function checkScans(health: readonly ScopeHealth[], settings: WatchSettings, now: number): DoctorCheck[] {
  const { intervalMinutes = DEFAULTS.intervalMinutes } = settings;
  const unscanned = health.filter(({ row }) => !row?.health.lastScan);
  const scanned = health.filter(({ row }) => row?.health.lastScan);
  const stale = scanned.filter((scope) => scope.stale);
  const partial = scanned.filter((scope) => !scope.stale && !scope.complete);

  const checks: DoctorCheck[] = [];
  if (unscanned.length > 0) {
    const fix = `after a deploy, wait ${plural(intervalMinutes, 'minute')} for the first scan; otherwise follow docs/runbook.md#stale-scopes`;
    checks.push(failed('last scan', `No scan has finished in ${scopeList(unscanned)}.`, fix));
  }
  if (stale.length > 0) {
    checks.push(
      failed('last scan', `There is no recent complete scan, or alerts are unsent, in ${scopeList(stale)}.`, RUNBOOK),
    );
  }
  if (partial.length > 0) {
    checks.push(
      remark('last scan', `The last scan did not read everything in ${scopeList(partial)}.`, 'run drift-watch status'),
    );
  }
  if (checks.length > 0) return checks;
  const when = latest(
    health.map(({ row }) => row?.health.lastScan?.at),
    now,
  );
  return [passed('last scan', `Complete in ${plural(health.length, 'scope')}, the latest ${when ?? 'never'}.`)];
}

/** Each account needs a trail and rules of its own, so one account's events say nothing of another's. */
export function checkEvents(health: readonly ScopeHealth[], settings: WatchSettings, now: number): DoctorCheck[] {
  if (!(settings.events ?? DEFAULTS.events)) return [];
  const checks: DoctorCheck[] = [];
  const when = latest(
    health.map(({ row }) => row?.events.lastEventAt),
    now,
  );
  if (when !== undefined) checks.push(passed('events', `The latest came ${when}.`));

  const heardFrom = new Set(
    health.filter(({ row }) => row?.events.lastEventAt !== undefined).map(({ account }) => account),
  );
  const silent = unique(health.map(({ account }) => account)).filter((account) => !heardFrom.has(account));
  if (silent.length > 0) {
    const detail = `No event has come yet from ${plural(silent.length, 'account')}: ${silent.join(', ')}. Until one does, the schedule finds each change there.`;
    checks.push(remark('events', detail, CHECK_EVENT_PATH));
  }
  return checks;
}

export function checkMutes(mutes: readonly ListedMute[]): DoctorCheck[] {
  const unused = mutes.filter(({ matches }) => matches === 0);
  const fix = 'if it is for a condition, check its spelling or remove it';
  return unused.map((mute) => remark('mutes', `The mute of ${muteTarget(mute)} matches no open finding.`, fix));
}
