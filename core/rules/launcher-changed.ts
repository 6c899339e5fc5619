import type { Change } from '../definition/diff/diff';
import { eachLauncherChange } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, type Line, tagged } from '../findings/draft';
import type { Severity } from '../findings/finding';
import { launcherLabel } from '../kinds';
import {
  isOneTime,
  type LauncherChange,
  type LauncherSnapshot,
  type Modification,
  type Successor,
} from '../launcher/change';
import { settingsAsChanges } from '../launcher/diff';
import { ENABLED_SETTING, grantsAccess } from '../launcher/fields';
import { hasEnded } from '../launcher/launcher';
import { referenceName } from '../util/arn';
import { DAY } from '../util/time';
import { hotFixAdvice, namesIn, undoneLines } from './shared/step-wording';

export const launcherChanged: Rule<'launcher-changed'> = {
  id: 'launcher-changed',
  kind: 'event',
  severity: 'warning',
  exceptions:
    "info for a quiet change, and for a stop or deletion outside production; critical in production for a deletion, a public address, ECS Exec, or a person's change that a tool undoes",
  meaning:
    'A launcher changed since the watch last saw it: its family, network, capacity, platform, load balancers, deployment configuration, execute-command setting, role, schedule or overrides differ, or it was switched off, scaled to zero or deleted. Other changes to the desired count, and forced deployments, do not count. Only the deployed watch reports this, and only if it has an earlier scan to compare with. A change is quiet only if the launcher is new and overrides no role, is switched on, moves forward in its family, is a one-time or finished schedule, or stops as it habitually does, or if another finding in the alert is about the very same fields. A launcher that is deleted and made again within a day is compared with what it was. A service that stops or goes while a new one of its name and family runs in another cluster has moved, which is one warning.',
  why: 'Such a change registers no revision, so no other rule shows it.',
  howToFix: 'Nothing, if it was intended. Otherwise restore the setting in the code that manages the launcher.',
  check: eachLauncherChange((change, inProduction) => {
    const { edit, launcher } = change;
    if (!edit) return [];
    if (edit.type === 'created') return [createdDraft(launcher)];
    if (edit.type === 'deleted') return [deletedDraft(change, inProduction)];
    return modifiedDrafts(change, edit, inProduction);
  }),
};

const runsLine = (verb: string, { reference }: LauncherSnapshot): Line[] =>
  reference ? [tagged(`It ${verb} ${referenceName(reference)}.`, referenceName(reference))] : [];

/** It runs once, or has no run left. One that deletes itself does so after its last run, which comes before its end date. */
function isOneTimeOrFinished(launcher: LauncherSnapshot, now = -Infinity): boolean {
  const margin = launcher.deletion === 'when finished' ? DAY : 0;
  return isOneTime(launcher) || hasEnded(launcher, now + margin);
}

function createdDraft(launcher: LauncherSnapshot): Draft {
  const overriddenRoles = settingsAsChanges(launcher).filter(({ path }) => /^overrides\.\w+RoleArn$/.test(path));
  const title = `${launcherLabel(launcher)} is new`;
  const evidence = runsLine('runs', launcher);
  if (overriddenRoles.length === 0) {
    return { severity: 'info', title, signature: ['created'], evidence, fix: '' };
  }
  return {
    title: `${title}, and runs its tasks with another role`,
    signature: ['created', 'role'],
    changes: overriddenRoles,
    evidence,
    fix: 'unless this was reviewed, take the role out of its override',
  };
}

/** Where no event has named whoever did it. */
const whoDidIt = ({ by }: LauncherChange): string[] => (by === undefined ? ['CloudTrail shows who did it.'] : []);

function movedDraft({ launcher }: LauncherChange, { place, isKnown }: Successor): Draft {
  const verb = launcher.kind === 'service' ? 'moved to' : 'was replaced by';
  return {
    severity: isKnown ? 'info' : 'warning',
    title: `${launcherLabel(launcher)} ${isKnown ? `was deleted after it ${verb}` : verb} ${place}`,
    signature: ['moved', place, isKnown],
    evidence: [],
    fix: '',
  };
}

function deletedDraft(change: LauncherChange, inProduction: boolean | undefined): Draft {
  const { launcher, seenAt, successor } = change;
  if (successor) return movedDraft(change, successor);

  let severity: Severity = inProduction ? 'critical' : 'warning';
  if (inProduction === false || isOneTimeOrFinished(launcher, seenAt)) severity = 'info';
  return {
    severity,
    title: `${launcherLabel(launcher)} was deleted`,
    signature: ['deleted'],
    evidence: [...runsLine('ran', launcher), ...whoDidIt(change)],
    fix: '',
  };
}

/** The parts of an edit that a title names. */
const HAPPENINGS = {
  remade: 'was made again',
  scaledUp: 'was scaled up from zero',
  scaledDown: 'was scaled to zero',
  on: 'was switched on',
  off: 'was switched off',
  elsewhere: 'was pointed at another family',
  back: 'went back to an older revision',
  forward: 'moved forward in its family',
  exposed: 'got a public address',
  exec: 'got ECS Exec',
  settings: 'changed',
};
type Happening = keyof typeof HAPPENINGS;

function switchOf({ kind, enabled }: LauncherSnapshot): Happening {
  if (kind === 'service') return enabled ? 'scaledUp' : 'scaledDown';
  return enabled ? 'on' : 'off';
}

/** A new way into its tasks. */
function openingIn({ path, after }: Change): Happening | undefined {
  if (path === 'network.assignPublicIp' && after === 'ENABLED') return 'exposed';
  return path === 'enableExecuteCommand' && after === true ? 'exec' : undefined;
}

/** Each part of the edit must be harmless by itself. */
function isQuiet(
  { launcher, seenAt, isExplained }: LauncherChange,
  edit: Modification,
  inProduction: boolean | undefined,
): boolean {
  const { before, changes, move, isHabit = false } = edit;
  const isPassing = isOneTimeOrFinished(before, seenAt) && isOneTimeOrFinished(launcher, seenAt);
  const hasStopped = before.enabled && !launcher.enabled;
  const mayStop = isHabit || isPassing || inProduction === false;
  if (hasStopped && !mayStop && !isExplained?.({ path: ENABLED_SETTING, kind: 'modified' })) return false;
  if (move?.direction === 'elsewhere') return false;

  function isHarmless(change: Change): boolean {
    if (grantsAccess(change)) return false;
    if (isPassing && change.path.startsWith('schedule')) return true;
    return isExplained?.(change) === true;
  }
  return changes.every(isHarmless) && (move?.direction !== 'back' || isHarmless(move.change));
}

function whatHappened(launcher: LauncherSnapshot, { before, changes, move, wasDeleted }: Modification): Happening[] {
  const parts: Happening[] = wasDeleted ? ['remade'] : [];
  if (launcher.enabled !== before.enabled) parts.push(switchOf(launcher));
  if (move?.direction === 'elsewhere' || move?.direction === 'back') parts.push(move.direction);
  if (move?.direction === 'forward' && changes.length === 0) parts.push('forward');
  const openings = changes.flatMap((change) => openingIn(change) ?? []);
  parts.push(...openings);
  if (changes.length > openings.length) parts.push('settings');
  return parts;
}

/** Every deploy moves a launcher forward, so that does not set it apart from others with the same change. */
function moveChanges({ move }: Modification): Change[] {
  if (!move) return [];
  return [move.direction === 'forward' ? { ...move.change, stamp: true } : move.change];
}

function severityOf(change: LauncherChange, edit: Modification, inProduction: boolean | undefined): Severity {
  const { changes, undone = [] } = edit;
  if (undone.length > 0 || changes.some(openingIn)) return inProduction ? 'critical' : 'warning';
  return isQuiet(change, edit, inProduction) ? 'info' : 'warning';
}

function modifiedDrafts(
  change: LauncherChange,
  modification: Modification,
  inProduction: boolean | undefined,
): Draft[] {
  const { launcher, rollback, successor } = change;
  const { before, changes, undone = [] } = modification;
  if (successor && before.enabled && changes.length === 0) return [movedDraft(change, successor)];

  // service-rolled-back reports that move.
  const edit = rollback && !rollback.superseded ? { ...modification, move: undefined } : modification;
  const happened = whatHappened(launcher, edit);
  if (happened.length === 0) return [];
  const words = new Intl.ListFormat('en').format(happened.map((part) => HAPPENINGS[part]));
  const severity = severityOf(change, edit, inProduction);
  const draft: Draft = {
    severity,
    title: `${launcherLabel(launcher)} ${words}`,
    signature: happened,
    phrasing: happened[0] === 'settings' ? { isPlainChange: true } : undefined,
    changes: [...moveChanges(edit), ...changes],
    evidence: severity === 'info' ? [] : whoDidIt(change),
    fix: '',
  };
  if (undone.length === 0) return [draft];

  const names = namesIn(undone);
  const title = `${draft.title}, which undoes a change by ${names}`;
  return [
    {
      ...draft,
      title,
      signature: [...happened, names],
      phrasing: undefined,
      evidence: undoneLines(undone),
      fix: hotFixAdvice(undone),
    },
  ];
}
