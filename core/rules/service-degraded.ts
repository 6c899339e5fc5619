import type { Result, Rule } from '../engine/rule';
import { aboutLauncher, type Draft, type Line } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { launcherId } from '../launcher/launcher';
import { countsSentence, eventsCommand, type Obstacle, type ServiceState } from '../launcher/service-state';
import { causeOf, lackWording } from '../references';
import { type Degradation, degradationOf, failingRevision } from '../task/outage';
import type { Health } from '../task/runs';
import { referenceName } from '../util/arn';
import { duration } from '../util/time';
import { plural } from '../util/words';

export const serviceDegraded: Rule<'service-degraded'> = {
  id: 'service-degraded',
  kind: 'condition',
  severity: 'critical',
  exceptions: 'warning if only its count is short, by half or less',
  meaning:
    'A service has run fewer tasks than it wants for 15 minutes, with no gain. Or its deployment has for 30 minutes, and ECS gives a reason or counts failed tasks. It ends when the primary deployment runs its count. It is not raised while `revision-failing` or `launcher-failed-state` reports the same service.',
  why: 'A task that ECS cannot place never exists, so no task fails. ECS only writes an event, and tries again for ever.',
  howToFix: "Remove the obstacle that the finding names. Its command shows the service's events, in ECS's own words.",
  check: ({ health = [] }) => health.flatMap(checkService),
};

const isToldAsFailing = ({ open }: Health): boolean =>
  open.some(({ rule, severity, muted }) => rule === 'revision-failing' && severity === 'critical' && !muted);

function checkService(health: Health): Result[] {
  const { launcher } = health.launch;
  const degradation = degradationOf(health);
  const isOpen = health.open.some(({ rule }) => rule === 'service-degraded');
  // A service in a crash loop often runs its count, which ends nothing. Nor does each dip need a reminder of its own.
  if (isOpen && (!degradation || isToldAsFailing(health)) && failingRevision(health)?.isEnough) return ['cannot tell'];
  if (!degradation || !launcher.state) return [];
  return [{ about: aboutLauncher(launcher), draft: degradedDraft(health, launcher.state, degradation) }];
}

interface Wording {
  /** Follows a colon in the title. */
  readonly reason: string;
  readonly fix: string;
}

const MORE_INSTANCES = 'add instances to the cluster, or make the task smaller';

const OBSTACLE_WORDINGS: Readonly<Record<Obstacle, Wording>> = {
  memory: { reason: 'no instance has room for its memory', fix: MORE_INSTANCES },
  cpu: { reason: 'no instance has room for its CPU', fix: MORE_INSTANCES },
  ports: {
    reason: 'no instance has its host port free',
    fix: 'add instances to the cluster, or let ECS choose the host port',
  },
  addresses: {
    reason: 'there is no room for its network interface',
    fix: 'free addresses in its subnets, or add subnets or instances',
  },
  quota: { reason: 'a quota leaves no room for its tasks', fix: 'stop other tasks, or ask AWS to raise the quota' },
  'no instances': {
    reason: 'its cluster has no instances to place tasks on',
    fix: "check the cluster's capacity providers and Auto Scaling groups",
  },
  'no match': {
    reason: 'no instance has what it needs to place a task',
    fix: 'compare its placement constraints and required attributes with the instances',
  },
  capacity: {
    reason: 'ECS has no capacity to place its tasks',
    fix: 'give it subnets in more zones, or another capacity provider',
  },
  role: { reason: 'ECS cannot use one of its roles', fix: 'check that its roles exist, and that they trust ECS' },
  launch: { reason: 'ECS cannot launch its tasks', fix: 'check its subnets, security groups and roles' },
  deadlock: {
    reason: 'its deployment limits let ECS neither stop nor start a task',
    fix: 'raise maximumPercent, or lower minimumHealthyPercent',
  },
  'protected tasks': {
    reason: 'protected tasks cannot be replaced',
    fix: "end the old tasks' protection, or raise maximumPercent",
  },
  unhealthy: { reason: 'its tasks fail a health check', fix: 'see in its logs why it fails the health check' },
  impaired: { reason: 'its tasks keep failing to start', fix: 'see in its stopped tasks why they fail to start' },
};

export const obstacleInWords = (obstacle: Obstacle): string => OBSTACLE_WORDINGS[obstacle].reason;

function degradedDraft(
  { launch: { launcher }, runs: { lack }, now }: Health,
  state: ServiceState,
  degradation: Degradation,
): Draft {
  const { isStuck, since } = degradation;
  const { obstacle, primary, running, wanted } = state;
  const wording = lack ? lackWording(lack) : obstacle && OBSTACLE_WORDINGS[obstacle.type];
  const label = launcherLabel(launcher);
  const because = wording ? `: ${wording.reason}` : '';

  const target = primary.reference ? ` to ${referenceName(primary.reference)}` : '';
  const symptom = isStuck ? `is stuck in its deployment${target}` : `runs ${running} of ${plural(wanted, 'task')}`;
  const evidence: Line[] = [`It has gained no task for ${duration(now - since)}.`];
  if (isStuck) evidence.unshift(countsSentence(state));
  if (primary.failedTasks > 0) evidence.push(`ECS counts ${plural(primary.failedTasks, 'failed task')}.`);
  else if (!wording) evidence.push('ECS gives no reason.');

  const events = `Its events: ${eventsCommand(launcher.name, state, launcher.scope?.region)}`;
  return {
    severity: isStuck || running < wanted / 2 ? 'critical' : 'warning',
    title: `${label} ${symptom}${because}`,
    signature: [isStuck, lack ? causeOf(lack.needed) : obstacle?.type],
    cause: lack && causeOf(lack.needed),
    phrasing: { shortTitle: `${label} ${isStuck ? 'is stuck in its deployment' : 'runs too few tasks'}${because}` },
    evidence,
    fix: `${wording?.fix ?? "see in the service's events and tasks what they wait for"}\n${events}`,
    outageOf: launcherId(launcher),
  };
}
