// Words what most likely made a revision's tasks fail, and what to do about it.
import { evaluate } from '../../engine/evaluate';
import type { RuleConfig } from '../../engine/rule';
import { type Draft, type Line, type Tagged, tagged } from '../../findings/draft';
import { type Finding, type Subject, worstFirst } from '../../findings/finding';
import { launcherLabel } from '../../kinds';
import { kindInWords } from '../../launcher/launcher';
import { isOlderRevision } from '../../launcher/rollback';
import { eventsCommand } from '../../launcher/service-state';
import { causeOf, type Lack, lackWording } from '../../references';
import { type Background, RECENT_PERIOD, type RecentChange } from '../../task/background';
import { type LikelyCause, likelyCause } from '../../task/likely-cause';
import { type Failing, tellingFailures } from '../../task/outage';
import type { FailedRun, Health } from '../../task/runs';
import type { FailureType, TaskFailure } from '../../task/stopped-task';
import { parseReference } from '../../util/arn';
import { unique } from '../../util/collections';
import { equal } from '../../util/json';
import { awsCommand } from '../../util/shell';
import { MINUTE } from '../../util/time';
import { shortList } from '../../util/words';
import { subjectLabel } from '../../wording/subject';

const REMEDIES: Readonly<Record<FailureType, string>> = {
  exit: 'see in its logs why it exits, and check what it depends on',
  memory: 'give it more memory, or find out why it uses so much',
  'load balancer check':
    "check that it answers the target group's health check in time, and that the load balancer can reach its port",
  'health check': "check that the container's health check passes, and that it is given enough time to start",
  pull: 'check that the image exists, and that the execution role and the network let the task pull it',
  secret: 'check that its secrets exist, and that the execution role and the network let the task read them',
  logs: 'check that its log group exists, and that the execution role and the network let the task write to it',
  volume: 'check that its volumes exist, and that its role and network reach them',
  initialisation: 'check that its secrets, log group and volumes exist, and that its roles and network reach them',
  container: "check the container's command, user and mounts against its image",
  start: 'correct what ECS gives as the reason',
  aws: "check the cluster's capacity, the subnets' free addresses and the AWS Health Dashboard",
};

/** A container ran, so its logs say more than ECS does. */
const HAS_LOGS: readonly FailureType[] = ['exit', 'memory', 'load balancer check', 'health check'];

/** Sizes play no part until the image is pulled and the secrets are fetched. */
const BEFORE_SIZES: readonly FailureType[] = ['pull', 'secret', 'logs', 'volume', 'aws'];

const MAX_OTHERS_NAMED = 3;

export interface FailureCase {
  readonly health: Health;
  readonly failing: Failing;
  /** Absent if no task could be read. */
  readonly run?: FailedRun;
  readonly failure: TaskFailure;
}

/** What the alert says beside the symptom. */
export interface Explanation extends Pick<Draft, 'changes' | 'omitted' | 'evidence'> {
  /** Follows the symptom in the title. */
  readonly remark: Tagged;
  readonly fix: string;
  /** The change whose author and time the alert gives. */
  readonly source?: RecentChange;
  /** The cause fits so well that one failure is an outage. */
  readonly isEnough?: boolean;
}

/** An explanation whose fix has yet to get its last lines. */
interface Diagnosis extends Explanation {
  readonly wayBack?: string;
}

/** A subject as a value of a signature, which leaves a revision's number out. */
const valueOf = (subject: Subject): unknown => ({ ...subject, revision: undefined });

const isOwn = ({ subject }: RecentChange, { revision }: Failing): boolean => subjectLabel(subject) === revision;

const isOfLastDay = ({ at = 0 }: RecentChange, { firstFailureAt }: Background): boolean =>
  at > firstFailureAt - RECENT_PERIOD;

/** The way back, if a revision from before the change is known to have worked. */
function wayBackOf({ health }: FailureCase, { good }: Background, source: RecentChange): string | undefined {
  const { launcher } = health.launch;
  const { subject, type } = source;
  const reference = parseReference(good?.revision ?? '');
  const isBefore =
    subject.type === 'revision' ? isOlderRevision(reference, { ...subject, family: subject.name }) : type === 'move';
  if (!good || !isBefore) return undefined;

  const { kind, name, state, scope } = launcher;
  if (!good.isActive) {
    return `${good.revision} worked, but it is deregistered, so its settings have to be deployed again.`;
  }
  if (kind !== 'service') return `Go back: point ${launcherLabel(launcher)} at ${good.revision}, which last succeeded.`;
  if (!state || state.hasTaskSets) return `Go back: deploy ${good.revision} again, which worked.`;
  const flags = { cluster: state.cluster, service: name, 'task-definition': good.revision, region: scope?.region };
  return `Go back:  ${awsCommand(['ecs', 'update-service'], flags)}`;
}

function describeCause(input: FailureCase, background: Background, cause: LikelyCause): Diagnosis {
  const { source, summary, values } = cause;
  const { subject, from = 'another revision' } = source;
  const { type } = input.failure;

  let actor = tagged(subjectLabel(subject), valueOf(subject));
  if (source.type === 'move') actor = tagged(`a move from ${from}`, source.from);
  else if (isOwn(source, input.failing)) actor = tagged('a deploy');

  // Any of its changes can make a program exit, so none is left out.
  const isGuess = tellingFailures(input.run ? [input.run] : []).length === 0;
  const changes = isGuess ? unique([...cause.changes, ...source.changes]) : cause.changes;
  const hasOthers = source.changes.some((change) => !change.stamp && !changes.includes(change));
  const advice = isGuess
    ? 'undo that change at its source'
    : `undo that change at its source. If it was meant, ${REMEDIES[type]}`;
  return {
    remark: tagged(` since ${actor.text} ${summary}`, actor.values, values),
    source,
    changes,
    omitted: isGuess ? source.omitted : undefined,
    evidence: hasOthers ? [tagged('Other settings changed with it.', 'others')] : [],
    fix: advice,
    wayBack: wayBackOf(input, background, source),
  };
}

function timingRemark(source: RecentChange, failing: Failing): Tagged {
  const { type, subject, changes } = source;
  if (isOwn(source, failing)) {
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
function describeTiming(input: FailureCase, background: Background, source: RecentChange): Diagnosis {
  const { changes, omitted } = source;
  const { type } = input.failure;
  const evidence: Line[] = [];
  if (changes.length > 0 && type === 'memory') evidence.push('No change that lowered its memory was found.');
  if (changes.length === 0 && ['revision', 'move', 'unseen'].includes(source.type)) {
    evidence.push(tagged('What it replaced is not known, so the two could not be compared.', 'not compared'));
  }
  const remark = timingRemark(source, input.failing);
  return {
    remark,
    source,
    changes,
    omitted,
    evidence,
    fix: REMEDIES[type],
    wayBack: wayBackOf(input, background, source),
  };
}

const unexplained = ({ failure }: FailureCase, ...evidence: Line[]): Diagnosis => ({
  remark: tagged(''),
  evidence,
  fix: REMEDIES[failure.type],
});

/** The other revisions and launchers that changed. A launcher's move to a new revision is part of any deploy. */
function alsoChanged(untried: readonly RecentChange[], source: RecentChange | undefined): Line[] {
  const edited = untried.filter(({ type, subject }) => type !== 'move' && !equal(subject, source?.subject));
  const others = unique(edited.map(({ subject }) => subjectLabel(subject)));
  if (others.length === 0) return [];
  const named = shortList(others, MAX_OTHERS_NAMED);
  return [tagged(`Also changed since it last worked: ${named}.`, named)];
}

function explainByChange(input: FailureCase, background: Background): Diagnosis {
  const { failure, health } = input;
  const { recent, facts, workedAt, isCutShort } = background;
  const { kind, overrides } = health.launch.launcher;
  const untried = recent.filter(({ at = Infinity }) => at > workedAt);

  // Too little memory shows only under load. A service may start no new task for a day.
  const mayShowLate = failure.type === 'memory' || (kind === 'service' && !HAS_LOGS.includes(failure.type));
  const launch = { failure, overrides, facts };
  const candidates = mayShowLate ? recent : untried;
  const cause = likelyCause(launch, candidates);
  const ofLastDay = candidates.filter((change) => isOfLastDay(change, background));
  const isEnough = likelyCause(launch, ofLastDay) !== undefined;

  const [newest] = untried;
  let explanation = unexplained(input);
  if (cause) explanation = describeCause(input, background, cause);
  else if (newest) explanation = describeTiming(input, background, newest);

  const evidence = [...explanation.evidence, ...alsoChanged(untried, explanation.source)];
  if (isCutShort) evidence.push(tagged('Only its last few revisions were compared.', 'cut short'));
  else if (!explanation.source) {
    evidence.push(`No change to it or its ${kindInWords(kind)} was found since it last worked.`);
  }
  return { ...explanation, evidence, isEnough };
}

/** The worst finding on an override of zero in the launcher. */
function zeroIn({ launch }: Health, config: RuleConfig): Finding | undefined {
  const rules = config.rules.filter(({ id }) => id.startsWith('override-zero-') && !config.isOff(id));
  const { conditions } = evaluate({ launches: [launch] }, { ...config, rules });
  return conditions.map(({ finding }) => finding).sort(worstFirst)[0];
}

function describeZero(zero: Finding, background: Background | undefined): Diagnosis {
  const { subject, title, signature, fix } = zero;
  const source = background?.recent.find((change) => equal(change.subject, subject));
  const remark = tagged(`; ${title}`, subject, signature.title, signature.body);
  const isEnough = source && background && isOfLastDay(source, background);
  return { remark, source, evidence: [], fix: `for ${subjectLabel(subject)}, ${fix}`, isEnough };
}

/** The command that shows the most about why it failed. */
function lookCommand({ health, run, failure }: FailureCase, background: Background | undefined): string | undefined {
  const { name, state, scope } = health.launch.launcher;
  const region = scope?.region;
  const { logGroups = [], facts } = background ?? {};
  const essential = logGroups.filter(({ container }) => !facts?.optional?.includes(container));
  const group = logGroups.find(({ container }) => failure.containers.includes(container)) ?? essential[0];

  if (group && (HAS_LOGS.includes(failure.type) || failure.exitCode !== undefined)) {
    // A time that is relative would be wrong by the time that `status` shows it.
    const since = new Date((run?.createdAt ?? health.now) - MINUTE).toISOString().replace(/:\d\d\.\d+/, ':00');
    return `Its logs: ${awsCommand(['logs', 'tail', group.name], { since, region: group.region ?? region })}`;
  }
  if (run) {
    const command = awsCommand(['ecs', 'describe-tasks'], { cluster: run.cluster, tasks: run.id, region });
    return `ECS's reason, for about an hour: ${command}`;
  }
  return state && `Its events: ${eventsCommand(name, state, region)}`;
}

function explain(input: FailureCase, background: Background | undefined, config: RuleConfig): Diagnosis {
  const { type } = input.failure;
  if (type === 'aws') return unexplained(input);
  const byChange = background
    ? explainByChange(input, background)
    : unexplained(input, tagged('What changed before it could not be read.', 'unread'));

  const zero = zeroIn(input.health, config);
  if (!zero) return byChange;
  const hasOtherCause = BEFORE_SIZES.includes(type) || (type === 'initialisation' && byChange.isEnough === true);
  if (!hasOtherCause && zero.severity === 'critical') return describeZero(zero, background);
  const aside = tagged(`Apart from that, ${zero.title}.`, zero.subject, zero.signature.title);
  return { ...byChange, evidence: [...byChange.evidence, aside] };
}

/** What is missing is the cause. A change that made the tasks need it is still named, with the way back. */
function withLack(byChange: Diagnosis, lack: Lack): Diagnosis {
  const { reason, fix } = lackWording(lack);
  const remark = tagged(`: ${reason}`, causeOf(lack.needed));
  if (!byChange.isEnough) return { remark, evidence: [], fix, isEnough: true };
  return { ...byChange, remark, fix };
}

export function explainFailure(input: FailureCase, config: RuleConfig): Explanation {
  const stored = input.health.runs.background;
  const background = stored?.revision === input.failing.revision ? stored : undefined;
  const byChange = explain(input, background, config);
  const { lack } = input.health.runs;
  const { wayBack, ...explanation } = lack ? withLack(byChange, lack) : byChange;
  const look = lack ? undefined : lookCommand(input, background);
  return { ...explanation, fix: [explanation.fix, wayBack, look].filter(Boolean).join('\n') };
}
