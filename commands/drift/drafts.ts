// The wording of resource-drifted.
import type { Change } from '../../core/definition/diff/diff';
import type { Draft } from '../../core/engine/rule';
import { type Launcher, launcherLabel } from '../../core/launcher/launcher';
import { type Revision, revisionName } from '../../core/revision/revision';
import type { Step } from '../../core/revision/step';
import { changeEvidence } from '../../core/rules/shared/step-wording';
import { referenceName } from '../../core/util/arn';
import { fixForChange, fixForDeletion, type Place } from './declared';

const severityOf = (changes: readonly Change[]): Draft['severity'] =>
  changes.every(({ stamp }) => stamp) ? 'info' : 'warning';

export function stepEvidence(step: Step): string[] {
  // To name a shared namespace is to show its setting's value.
  const hidesHost = step.revision.sensitive?.has('host') === true;
  const gains = step.gains.filter(({ kind }) => kind !== 'host-namespace' || !hidesHost);
  // The two revisions are not neighbours, so nothing is said of those between.
  return changeEvidence({ ...step, gains, comparison: { ...step.comparison, from: null } });
}

export function definitionDraft(place: Place, declared: Revision, step: Step, evidence: readonly string[]): Draft {
  const { changes } = step.comparison;
  const severity = severityOf(changes);
  const verb = severity === 'info' ? 'has another image than' : 'differs from';
  return {
    severity,
    part: String(step.revision.number),
    title: `${revisionName(step.revision)} ${verb} the declared ${revisionName(declared)}`,
    changes,
    evidence: [...stepEvidence(step), ...evidence],
    fix: fixForChange(place),
  };
}

export function deregisteredDraft(place: Place, declared: Revision): Draft {
  return {
    part: 'deregistered',
    title: `${revisionName(declared)} was deregistered`,
    evidence: ['A service that runs it keeps running, but nothing else can start it.'],
    fix: fixForDeletion(place),
  };
}

/** Without a number, the whole family has no ACTIVE revision. */
export function missingRevisionDraft(place: Place, family: string, number: number | undefined): Draft {
  const title = number === undefined ? `${family} has no ACTIVE revision` : `${family}:${number} is gone`;
  return { part: `gone-${number ?? 'newest'}`, title, evidence: [], fix: fixForDeletion(place) };
}

function whatHappened({ kind, enabled }: Launcher, changes: readonly Change[]): string {
  if (severityOf(changes) === 'info') return 'runs another image than its state declares';
  if (!changes.some(({ path }) => path === 'enabled')) return 'differs from its state';
  if (kind === 'service') return enabled ? 'runs, though its state has it at zero' : 'was scaled to zero';
  return enabled ? 'was switched on' : 'was switched off';
}

export function launcherDraft(place: Place, live: Launcher, changes: readonly Change[], evidence: string[]): Draft {
  return {
    severity: severityOf(changes),
    part: live.targetId,
    title: `${launcherLabel(live)} ${whatHappened(live, changes)}`,
    changes,
    evidence,
    fix: fixForChange(place),
  };
}

export function goneDraft(place: Place, declared: Launcher): Draft {
  return {
    part: declared.targetId,
    title: `${launcherLabel(declared)} is gone`,
    evidence: declared.kind === 'service' ? [] : ['It was deleted, or no longer starts an ECS task.'],
    fix: fixForDeletion(place),
  };
}

export function undeclaredDraft(place: Place, live: Launcher): Draft {
  const evidence = live.reference ? [`It runs ${referenceName(live.reference)}.`] : [];
  const isRule = live.kind === 'rule';
  return {
    part: live.targetId,
    title: `${launcherLabel(live)} is not in the state`,
    evidence,
    fix: isRule
      ? 'declare the target or remove it; if another state declares it, give that one too'
      : fixForChange(place),
  };
}
