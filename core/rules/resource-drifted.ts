import type { Change } from '../definition/diff/diff';
import type { Rule } from '../engine/rule';
import type { Drift, Place } from '../engine/snapshot';
import { type Draft, launcherSubject, type Line, revisionSubject, tagged } from '../findings/draft';
import type { Subject } from '../findings/finding';
import { launcherLabel } from '../kinds';
import { ENABLED_SETTING } from '../launcher/fields';
import type { Launcher } from '../launcher/launcher';
import { type Revision, revisionName } from '../revision/revision';
import type { Step } from '../revision/step';
import { referenceName } from '../util/arn';
import { changeEvidence } from './shared/step-wording';

export const resourceDrifted: Rule<'resource-drifted'> = {
  id: 'resource-drifted',
  kind: 'drift only',
  severity: 'warning',
  exceptions: 'info if only the image and its build stamps differ',
  meaning:
    'A resource in AWS differs from what a Terraform or Pulumi state declares, or no longer exists. Autoscaling, ordering, default values and a revision that nothing runs do not count as drift.',
  why: 'The next apply either undoes the change or never notices it.',
  howToFix: 'To keep the change, write it into the configuration. Otherwise apply the configuration again.',
  check: ({ drifts = [] }) =>
    drifts.map((drift) => {
      const about = { ...drift.about, id: idOf(drift), subject: subjectOf(drift) };
      return { about, draft: draftOf(drift.place, drift) };
    }),
};

const APPLY = { terraform: 'terraform apply', pulumi: 'pulumi up --refresh' };

const fixForChange = ({ tool }: Place): Line =>
  tagged(
    `to keep this, write it into the configuration; to undo it, run  ${APPLY[tool]}  and check that the configuration does not ignore changes to it`,
    tool,
  );

const fixForDeletion = ({ tool }: Place): Line =>
  tagged(`if this was meant, remove it from the configuration; otherwise run  ${APPLY[tool]}`, tool);

const severityOf = (changes: readonly Change[]): Draft['severity'] =>
  changes.every(({ stamp }) => stamp) ? 'info' : 'warning';

export function stepEvidence(step: Step): Line[] {
  // To name a shared namespace is to show its setting's value.
  const hidesHost = step.revision.sensitive?.has('host') === true;
  const gains = step.gains.filter(({ kind }) => kind !== 'host-namespace' || !hidesHost);
  // The two revisions are not neighbours, so nothing is said of those between.
  return changeEvidence({ ...step, gains, comparison: { ...step.comparison, from: null } });
}

function definitionDraft(place: Place, declared: Revision, step: Step, evidence: readonly Line[]): Draft {
  const { changes } = step.comparison;
  const severity = severityOf(changes);
  const verb = severity === 'info' ? 'has another image than' : 'differs from';
  return {
    severity,
    signature: ['definition', severity],
    title: `${revisionName(step.revision)} ${verb} the declared ${revisionName(declared)}`,
    changes,
    evidence: [...stepEvidence(step), ...evidence],
    fix: fixForChange(place),
  };
}

function deregisteredDraft(place: Place, declared: Revision): Draft {
  return {
    signature: ['deregistered'],
    title: `${revisionName(declared)} was deregistered`,
    evidence: ['A service that runs it keeps running, but nothing else can start it.'],
    fix: fixForDeletion(place),
  };
}

/** Without a number, the whole family has no ACTIVE revision. */
function missingRevisionDraft(place: Place, family: string, number: number | undefined): Draft {
  const title = number === undefined ? `${family} has no ACTIVE revision` : `${family}:${number} is gone`;
  return { title, signature: ['missing', number === undefined], evidence: [], fix: fixForDeletion(place) };
}

const isSwitched = (changes: readonly Change[]): boolean => changes.some(({ path }) => path === ENABLED_SETTING);

function whatHappened({ kind, enabled }: Launcher, changes: readonly Change[]): string {
  if (severityOf(changes) === 'info') return 'runs another image than its state declares';
  if (!isSwitched(changes)) return 'differs from its state';
  if (kind === 'service') return enabled ? 'runs, though its state has it at zero' : 'was scaled to zero';
  return enabled ? 'was switched on' : 'was switched off';
}

function launcherDraft(place: Place, live: Launcher, changes: readonly Change[], evidence: readonly Line[]): Draft {
  return {
    severity: severityOf(changes),
    signature: ['launcher', severityOf(changes), isSwitched(changes) && [live.enabled]],
    title: `${launcherLabel(live)} ${whatHappened(live, changes)}`,
    changes,
    evidence,
    fix: fixForChange(place),
  };
}

function goneDraft(place: Place, declared: Launcher): Draft {
  return {
    signature: ['gone'],
    title: `${launcherLabel(declared)} is gone`,
    evidence: declared.kind === 'service' ? [] : ['It was deleted, or no longer starts an ECS task.'],
    fix: fixForDeletion(place),
  };
}

function undeclaredDraft(place: Place, live: Launcher): Draft {
  const runs = live.reference && referenceName(live.reference);
  const evidence = runs ? [tagged(`It runs ${runs}.`, runs)] : [];
  const isRule = live.kind === 'rule';
  return {
    signature: ['undeclared'],
    title: `${launcherLabel(live)} is not in the state`,
    evidence,
    fix: isRule
      ? 'declare the target or remove it; if another state declares it, give that one too'
      : fixForChange(place),
  };
}

function draftOf(place: Place, drift: Drift): Draft {
  switch (drift.type) {
    case 'definition':
      return definitionDraft(place, drift.declared, drift.step, drift.evidence);
    case 'deregistered':
      return deregisteredDraft(place, drift.declared);
    case 'missing revision':
      return missingRevisionDraft(place, drift.family, drift.number);
    case 'launcher':
      return launcherDraft(place, drift.live, drift.changes, drift.evidence);
    case 'gone':
      return goneDraft(place, drift.declared);
    case 'undeclared':
      return undeclaredDraft(place, drift.live);
  }
}

function subjectOf(drift: Drift): Subject {
  switch (drift.type) {
    case 'definition':
      return revisionSubject(drift.step.revision);
    case 'deregistered':
      return revisionSubject(drift.declared);
    case 'missing revision':
      return revisionSubject(drift);
    case 'gone':
      return launcherSubject(drift.declared);
    case 'launcher':
    case 'undeclared':
      return launcherSubject(drift.live);
  }
}

/** One declaration may differ in several ways. */
function idOf(drift: Drift & { readonly place: Place }): string {
  const { address } = drift.place;
  if (drift.type === 'definition') return `${address}/${drift.step.revision.number}`;
  if (drift.type === 'deregistered') return `${address}/deregistered`;
  if (drift.type === 'missing revision') return `${address}/gone-${drift.number ?? 'newest'}`;
  const { targetId } = drift.type === 'gone' ? drift.declared : drift.live;
  return targetId === undefined ? address : `${address}/${targetId}`;
}
