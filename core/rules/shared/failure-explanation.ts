// Words what most likely made a task fail, and what to do about it.
import { factsOf } from '../../definition/analysis/facts';
import type { FailedTaskDraft, FailedTaskInput } from '../../engine/snapshot';
import { launcherSubject, type Line, revisionSubject, type Tagged, tagged } from '../../findings/draft';
import type { Finding, Subject } from '../../findings/finding';
import type { FailureType } from '../../task/failed-task';
import { type LikelyCause, likelyCause } from '../../task/likely-cause';
import type { RecentChange, Suspect } from '../../task/recent-change';
import { unique } from '../../util/collections';
import { equal } from '../../util/json';
import { subjectLabel } from '../../wording/subject';

const REMEDIES: Readonly<Record<FailureType, string>> = {
  memory: 'give it more memory, or find out why it uses so much',
  pull: 'check that the image exists, and that the execution role and the network let the task pull it',
  initialisation: 'check that its secrets, log group and volumes exist, and that its roles and network reach them',
  container: "check the container's command, user and mounts against its image",
  start: 'correct what ECS gives as the reason',
};

const MAX_OTHERS_NAMED = 3;

/** What the alert says beside the symptom. */
export interface Explanation extends Pick<FailedTaskDraft, 'changes' | 'evidence'> {
  /** Follows the symptom in the title. */
  readonly remark: Tagged;
  readonly fix: string;
  /** The change whose author and time the alert gives. */
  readonly source?: RecentChange;
}

/** A subject as a value of a signature, which leaves a revision's number out. */
const valueOf = (subject: Subject): unknown => ({ ...subject, revision: undefined });

function describeCause(
  { source, summary, values, changes }: LikelyCause,
  failing: Subject,
  type: FailureType,
): Explanation {
  const { subject, from = 'another revision' } = source;
  const hasOthers = source.changes.some((change) => !change.stamp && !changes.includes(change));
  const evidence = hasOthers ? [tagged('Other settings changed with it.', 'others')] : [];
  const fix = `undo that change at its source. If it was meant, ${REMEDIES[type]}`;

  const label = subjectLabel(subject);
  let cause = tagged(label, valueOf(subject));
  if (source.type === 'move') cause = tagged(`moving ${label} to it from ${from}`, valueOf(subject), source.from);
  else if (equal(subject, failing)) cause = tagged('it');
  return { remark: tagged(`; ${cause.text} ${summary}`, cause.values, values), source, changes, evidence, fix };
}

function timingRemark({ type, subject, changes }: RecentChange, failing: Subject): Tagged {
  if (equal(subject, failing)) {
    if (type === 'first revision') return tagged('; its family is new', type);
    const isDeploy = changes.length > 0 && changes.every(({ stamp }) => stamp);
    return tagged(isDeploy ? ' after a deploy' : ' after a change', { isDeploy });
  }
  const label = subjectLabel(subject);
  const value = valueOf(subject);
  if (type === 'first revision') return tagged(` after ${label} began its family`, type, value);
  if (type === 'created') return tagged(` after ${label} was created`, type, value);
  if (type === 'move') return tagged(` after ${label} was moved to it`, type, value);
  return tagged(type === 'revision' ? ` after the change in ${label}` : ` after a change to ${label}`, value);
}

/** No change fits the failure, so the newest is given as what came before it, and not as its cause. */
function describeTiming(source: RecentChange, failing: Subject, type: FailureType): Explanation {
  const { changes } = source;
  const evidence: Line[] = [];
  if (changes.length > 0 && type === 'memory') evidence.push('No change that lowered its memory was found.');
  if (changes.length === 0 && ['revision', 'move', 'unseen'].includes(source.type)) {
    evidence.push(tagged('What it replaced is not known, so the two could not be compared.', 'not compared'));
  }
  const fix = source.type === 'first revision' ? REMEDIES[type] : `${REMEDIES[type]}; or go back to what ran before`;
  return { remark: timingRemark(source, failing), source, changes, evidence, fix };
}

/** `text` quotes the finding on a zero. */
const quoting = (text: string, { subject, signature }: Finding): Tagged => tagged(text, subject, signature.title);

function describeZero(suspect: Suspect, zero: Finding, { recent, suspects }: FailedTaskInput): Explanation {
  const others = suspects.filter((other) => other !== suspect);
  const evidence: Line[] = [];
  if (others.length > 0) {
    evidence.push(tagged('The task does not say which of several launchers started it.', 'several'));
  }
  const alike = others.flatMap(({ zeros }) => zeros.slice(0, 1));
  evidence.push(...alike.slice(0, MAX_OTHERS_NAMED).map((other) => quoting(`${other.title}.`, other)));

  const launcher = launcherSubject(suspect.launcher);
  const source = recent.find(({ subject }) => equal(subject, launcher));
  const remark = tagged(`; ${zero.title}`, launcher, zero.signature.title, zero.signature.body);
  return { remark, source, evidence, fix: `for ${subjectLabel(launcher)}, ${zero.fix}` };
}

/** Those that changed last come first. */
function zeroedSuspects({ suspects }: FailedTaskInput): Suspect[] {
  const changedAt = ({ edits }: Suspect): number => edits[0]?.at ?? 0;
  return suspects.filter(({ zeros }) => zeros.length > 0).sort((a, b) => changedAt(b) - changedAt(a));
}

export function explainFailure(input: FailedTaskInput): Explanation {
  const { task, past, recent } = input;
  const { type } = task.failure;
  const cause = likelyCause(task, factsOf(past.revision.body), recent);
  const [suspect] = zeroedSuspects(input);
  const zero = suspect?.zeros[0];

  // Sizes play no part until the image is pulled and the secrets are fetched.
  const isBeforeSizes = type === 'pull' || (type === 'initialisation' && cause !== undefined);
  if (suspect && zero && !isBeforeSizes) return describeZero(suspect, zero, input);

  const [newest] = recent;
  const failing = revisionSubject(past.revision);
  let explanation: Explanation = { remark: tagged(''), evidence: [], fix: REMEDIES[type] };
  if (cause) explanation = describeCause(cause, failing, type);
  else if (newest) explanation = describeTiming(newest, failing, type);
  if (!zero) return explanation;
  return { ...explanation, evidence: [...explanation.evidence, quoting(`Apart from that, ${zero.title}.`, zero)] };
}

/** The other revisions and launchers that changed. A launcher's move to a new revision is part of any deploy. */
export function contextLines({ recent, past }: FailedTaskInput, source: RecentChange | undefined): Line[] {
  const lines: Line[] = [];
  if (past.isCutShort) lines.push(tagged('Only its last few revisions were compared.', 'cut short'));
  else if (recent.length === 0) lines.push('No change to it or its launcher was found in the 24 hours before.');

  const edited = recent.filter(({ type, subject }) => type !== 'move' && !equal(subject, source?.subject));
  const others = unique(edited.map(({ subject }) => subjectLabel(subject)));
  if (others.length === 0) return lines;
  const named = others.slice(0, MAX_OTHERS_NAMED);
  const hasMore = others.length > MAX_OTHERS_NAMED;
  const line = `Also changed in the 24 hours before: ${named.join(', ')}${hasMore ? ' and others' : ''}.`;
  return [...lines, tagged(line, named, hasMore)];
}
