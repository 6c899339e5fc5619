import type { Change } from '../definition/diff/diff';
import { eachLauncherChange } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, type Line, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { isOneTime, type LauncherChange, type LauncherSnapshot, type Modification } from '../launcher/change';
import { settingsAsChanges } from '../launcher/diff';
import { grantsAccess } from '../launcher/fields';
import { hasEnded } from '../launcher/launcher';
import { referenceName } from '../util/arn';
import { DAY } from '../util/time';

export const launcherChanged: Rule<'launcher-changed'> = {
  id: 'launcher-changed',
  kind: 'event',
  severity: 'warning',
  exceptions: 'info for a quiet change',
  meaning:
    'A launcher changed since the watch last saw it: its family, network, capacity, platform, load balancers, deployment configuration, execute-command setting, role, schedule or overrides differ, or it was switched off, scaled to zero or deleted. Other changes to the desired count, and forced deployments, do not count. Only the deployed watch reports this, and only if it has an earlier scan to compare with. A change is quiet only if the launcher is new and overrides no role, is switched on, moves forward in its family, is a one-time or finished schedule, or stops as it habitually does, or if another finding in the alert is about the very same fields. A launcher that is deleted and made again within a day is compared with what it was.',
  why: 'Such a change registers no revision, so no other rule shows it.',
  howToFix:
    'Nothing, if it was intended. Otherwise restore the setting in the code that manages the launcher. CloudTrail shows who changed it.',
  check: eachLauncherChange((change) => {
    const { edit, launcher } = change;
    if (!edit) return [];
    if (edit.type === 'created') return [createdDraft(launcher)];
    if (edit.type === 'deleted') return [deletedDraft(change)];
    return modifiedDrafts(change, edit);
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
    return { severity: 'info', title, signature: ['created'], evidence, fix: 'nothing, if it was meant' };
  }
  return {
    title: `${title}, and runs its tasks with another role`,
    signature: ['created', 'role'],
    changes: overriddenRoles,
    evidence,
    fix: 'if this was not meant, take the role out of its override',
  };
}

function deletedDraft({ launcher, seenAt }: LauncherChange): Draft {
  return {
    severity: isOneTimeOrFinished(launcher, seenAt) ? 'info' : 'warning',
    title: `${launcherLabel(launcher)} was deleted`,
    signature: ['deleted'],
    evidence: runsLine('ran', launcher),
    fix: 'if this was not meant, create it again from its source',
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
  settings: 'changed',
};
type Happening = keyof typeof HAPPENINGS;

function switchOf({ kind, enabled }: LauncherSnapshot): Happening {
  if (kind === 'service') return enabled ? 'scaledUp' : 'scaledDown';
  return enabled ? 'on' : 'off';
}

/** Each part of the edit must be harmless by itself. */
function isQuiet({ launcher, seenAt, isExplained }: LauncherChange, edit: Modification): boolean {
  const { before, changes, move, isHabit = false } = edit;
  const isPassing = isOneTimeOrFinished(before, seenAt) && isOneTimeOrFinished(launcher, seenAt);
  const hasStopped = before.enabled && !launcher.enabled;
  if (hasStopped && !isHabit && !isPassing) return false;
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
  if (changes.length > 0) parts.push('settings');
  return parts;
}

/** Every deploy moves a launcher forward, so that does not set it apart from others with the same change. */
function moveChanges({ move }: Modification): Change[] {
  if (!move) return [];
  return [move.direction === 'forward' ? { ...move.change, stamp: true } : move.change];
}

function modifiedDrafts(change: LauncherChange, modification: Modification): Draft[] {
  const { launcher, rollback } = change;
  // service-rolled-back reports that move.
  const edit = rollback && !rollback.superseded ? { ...modification, move: undefined } : modification;
  const happened = whatHappened(launcher, edit);
  if (happened.length === 0) return [];
  const words = new Intl.ListFormat('en').format(happened.map((part) => HAPPENINGS[part]));
  return [
    {
      severity: isQuiet(change, edit) ? 'info' : 'warning',
      title: `${launcherLabel(launcher)} ${words}`,
      signature: happened,
      phrasing: happened[0] === 'settings' ? { isPlainChange: true } : undefined,
      changes: [...moveChanges(edit), ...edit.changes],
      evidence: [],
      fix: 'if this was not meant, restore it at its source; CloudTrail shows who changed it',
    },
  ];
}
