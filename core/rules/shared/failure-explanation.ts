// Words what most likely made a task fail, and what to do about it.
import { factsOf } from '../../definition/analysis/facts';
import type { FailedTaskDraft, FailedTaskInput } from '../../engine/snapshot';
import type { Finding } from '../../findings/finding';
import { launcherLabel } from '../../kinds';
import type { FailureType } from '../../task/failed-task';
import { type LikelyCause, likelyCause } from '../../task/likely-cause';
import type { RecentChange, Suspect } from '../../task/recent-change';
import { unique } from '../../util/collections';

const REMEDIES: Readonly<Record<FailureType, string>> = {
  memory: 'give it more memory, or find out why it uses so much',
  pull: 'check that the image exists, and that the execution role and the network let the task pull it',
  initialisation: 'check that its secrets, log group and volumes exist, and that its roles and network reach them',
  container: "check the container's command, user and mounts against its image",
  start: 'correct what ECS gives as the reason',
};

const MAX_OTHERS_NAMED = 3;

/** What the alert says beside the symptom. */
export interface Explanation extends Pick<FailedTaskDraft, 'changes' | 'evidence' | 'fix'> {
  /** Follows the symptom in the title. */
  readonly remark: string;
  /** The change whose author and time the alert gives. */
  readonly source?: RecentChange;
}

function describeCause({ source, summary, changes }: LikelyCause, name: string, type: FailureType): Explanation {
  const { subject, from = 'another revision' } = source;
  const hasOthers = source.changes.some((change) => !change.stamp && !changes.includes(change));
  const evidence = hasOthers ? ['Other settings changed with it.'] : [];
  const fix = `undo that change at its source. If it was meant, ${REMEDIES[type]}`;
  if (source.type === 'move') {
    return { remark: `; moving ${subject} to it from ${from} ${summary}`, source, changes, evidence, fix };
  }
  return { remark: `; ${subject === name ? 'it' : subject} ${summary}`, source, changes, evidence, fix };
}

function timingRemark({ type, subject, changes }: RecentChange, name: string): string {
  if (type === 'first revision') return subject === name ? '; its family is new' : ` after ${subject} began its family`;
  if (type === 'created') return ` after ${subject} was created`;
  if (type === 'move') return ` after ${subject} was moved to it`;
  const isDeploy = changes.length > 0 && changes.every(({ stamp }) => stamp);
  if (subject === name) return isDeploy ? ' after a deploy' : ' after a change';
  return type === 'revision' ? ` after the change in ${subject}` : ` after a change to ${subject}`;
}

/** No change fits the failure, so the newest is given as what came before it, and not as its cause. */
function describeTiming(source: RecentChange, name: string, type: FailureType): Explanation {
  const { changes } = source;
  const evidence: string[] = [];
  if (changes.length > 0 && type === 'memory') evidence.push('No change that lowered its memory was found.');
  if (changes.length === 0 && ['revision', 'move', 'unseen'].includes(source.type)) {
    evidence.push('What it replaced is not known, so the two could not be compared.');
  }
  const fix = source.type === 'first revision' ? REMEDIES[type] : `${REMEDIES[type]}; or go back to what ran before`;
  return { remark: timingRemark(source, name), source, changes, evidence, fix };
}

const zeroLine = ({ title }: Finding): string => `${title}.`;

function describeZero(suspect: Suspect, zero: Finding, { recent, suspects }: FailedTaskInput): Explanation {
  const label = launcherLabel(suspect.launcher);
  const others = suspects.filter((other) => other !== suspect);
  const evidence = others.length > 0 ? ['The task does not say which of several launchers started it.'] : [];
  const alike = others.flatMap(({ zeros }) => zeros.slice(0, 1));
  evidence.push(...alike.slice(0, MAX_OTHERS_NAMED).map(zeroLine));
  const source = recent.find(({ subject }) => subject === label);
  return { remark: `; ${zero.title}`, source, evidence, fix: `for ${label}, ${zero.fix}` };
}

/** Those that changed last come first. */
function zeroedSuspects({ suspects }: FailedTaskInput): Suspect[] {
  const changedAt = ({ edits }: Suspect): number => edits[0]?.at ?? 0;
  return suspects.filter(({ zeros }) => zeros.length > 0).sort((a, b) => changedAt(b) - changedAt(a));
}

export function explainFailure(input: FailedTaskInput, name: string): Explanation {
  const { task, past, recent } = input;
  const { type } = task.failure;
  const cause = likelyCause(task, factsOf(past.revision.body), recent);
  const [suspect] = zeroedSuspects(input);
  const zero = suspect?.zeros[0];
  // Sizes play no part until the image is pulled and the secrets are fetched.
  const isBeforeSizes = type === 'pull' || (type === 'initialisation' && cause !== undefined);
  if (suspect && zero && !isBeforeSizes) return describeZero(suspect, zero, input);

  const [newest] = recent;
  let explanation: Explanation = { remark: '', evidence: [], fix: REMEDIES[type] };
  if (cause) explanation = describeCause(cause, name, type);
  else if (newest) explanation = describeTiming(newest, name, type);
  if (!zero) return explanation;
  return { ...explanation, evidence: [...explanation.evidence, `Apart from that, ${zeroLine(zero)}`] };
}

/** The other revisions and launchers that changed. A launcher's move to a new revision is part of any deploy. */
export function contextLines({ recent, past }: FailedTaskInput, source: RecentChange | undefined): string[] {
  const lines: string[] = [];
  if (past.isCutShort) lines.push('Only its last few revisions were compared.');
  else if (recent.length === 0) lines.push('No change to it or its launcher was found in the 24 hours before.');

  const edited = recent.filter(({ type, subject }) => type !== 'move' && subject !== source?.subject);
  const others = unique(edited.map(({ subject }) => subject));
  const more = others.length > MAX_OTHERS_NAMED ? ' and others' : '';
  if (others.length > 0) {
    lines.push(`Also changed in the 24 hours before: ${others.slice(0, MAX_OTHERS_NAMED).join(', ')}${more}.`);
  }
  return lines;
}
