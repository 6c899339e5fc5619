// The settings of a launcher that are compared. This table drives comparison, hiding and the manual.
import type { Change } from '../definition/diff/diff';
import { MASK } from '../definition/schema/redact';
import type { Matcher } from '../util/glob';
import type { Json } from '../util/json';
import type { Path } from './loose';
import * as values from './values';

/** Where a launcher keeps its settings, in the API's shape. */
export interface SettingsSource {
  /** The text that names its task definition. */
  readonly definition?: Json;
  /** What switches it on or off: its state, or a service's desired count. */
  readonly state?: Json;
  /** The ECS parameters, the RunTask request or the service. */
  readonly task?: Json;
  /** The task override. */
  readonly override?: Json;
  /** The Pipe, rule or schedule that decides when the task starts. */
  readonly trigger?: Json;
  /** The service itself, for what its deployments and task sets do not have. */
  readonly service?: Json;
  readonly cluster?: Json;
  readonly role?: Json;
  /** The role that a state assumes for its call. */
  readonly assumedRole?: Json;
  /** How a rule takes its variables, or its whole input, from the event. */
  readonly inputPaths?: Json;
}

export interface LauncherField {
  readonly path: string;
  /** The part of the source that holds it, and the way to it there. */
  readonly from: readonly [keyof SettingsSource, ...Path];
  /** Default: `anySpelling`. */
  readonly form?: values.Canonicalize;
  /** What is compared in place of the form, which is still what is stored and shown. */
  readonly comparedAs?: (value: Json) => Json;
  /** The `SETTINGS_VERSION` that added it, or last changed its form. What is older is not compared in it. Default: 1. */
  readonly since?: number;
  /** What leaving it out means. */
  readonly default?: Json;
  /** It may hold a secret, so only a hash of it is kept. */
  readonly hidden?: true;
  /** It decides what the task may do, or who may reach it. No other finding ever stands in for a change to it. */
  readonly grantsAccess?: true;
  readonly note?: string;
}

/** Raise this when a field is added or changes its form, and give the field this number as its `since`. */
export const SETTINGS_VERSION = 2;

/** The paths of what is compared beside the table. Only between two files is a service's count itself compared. */
export const DEFINITION_SETTING = 'taskDefinition';
export const ENABLED_SETTING = 'enabled';
export const COUNT_SETTING = 'desiredCount';

/** A setting that a service's description has at the same path. */
function ofService(path: string, field: Pick<LauncherField, 'form' | 'default' | 'note'>): LauncherField {
  return { path, from: ['service', ...path.split('.')], since: 2, ...field };
}

const BREAKER = 'deploymentConfiguration.deploymentCircuitBreaker';
const NETWORK = ['task', 'networkConfiguration', 'awsvpcConfiguration'] as const;
const NO_ORDER = { form: values.unordered, note: 'in any order' };

export const LAUNCHER_FIELDS: readonly LauncherField[] = [
  { path: 'cluster', from: ['cluster'], default: 'default', note: 'by name or ARN' },
  { path: 'role', from: ['role'], grantsAccess: true },
  { path: 'credentials.role', from: ['assumedRole'], grantsAccess: true, since: 2 },
  { path: 'taskCount', from: ['task', 'taskCount'], form: values.taskCount, default: 1 },
  { path: 'count', from: ['task', 'count'], form: values.size, default: 1, note: 'as a number' },
  { path: 'launchType', from: ['task', 'launchType'] },
  {
    ...NO_ORDER,
    path: 'capacityProviders',
    from: ['task', 'capacityProviderStrategy'],
    form: values.capacityProviders,
  },
  {
    path: 'platformVersion',
    from: ['task', 'platformVersion'],
    form: (version) => (version === '1.4.0' ? 'LATEST' : version),
    default: 'LATEST',
    note: '1.4.0 is the same as LATEST',
  },
  { ...NO_ORDER, path: 'placementConstraints', from: ['task', 'placementConstraints'], hidden: true },
  {
    path: 'placementStrategy',
    from: ['task', 'placementStrategy'],
    comparedAs: values.placementStrategy,
    note: 'in any case; `host` is the same as `instanceId`',
  },
  { ...NO_ORDER, path: 'network.subnets', from: [...NETWORK, 'subnets'] },
  { ...NO_ORDER, path: 'network.securityGroups', from: [...NETWORK, 'securityGroups'] },
  { path: 'network.assignPublicIp', from: [...NETWORK, 'assignPublicIp'], default: 'DISABLED', grantsAccess: true },
  {
    path: 'loadBalancers',
    from: ['task', 'loadBalancers'],
    form: values.loadBalancers,
    note: 'in any order; the swap of target groups in a blue/green deployment is not a change',
  },
  { ...NO_ORDER, path: 'serviceRegistries', from: ['task', 'serviceRegistries'], form: values.serviceRegistries },
  {
    ...NO_ORDER,
    path: 'serviceConnect',
    from: ['task', 'serviceConnectConfiguration'],
    form: values.serviceConnect,
    hidden: true,
  },
  { path: 'enableExecuteCommand', from: ['task', 'enableExecuteCommand'], default: false, grantsAccess: true },

  { path: 'propagateTags', from: ['task', 'propagateTags'], default: 'NONE', since: 2 },
  ofService(`${BREAKER}.enable`, { form: values.flag, default: false }),
  ofService(`${BREAKER}.rollback`, { form: values.flag, default: false }),
  ofService('deploymentConfiguration.minimumHealthyPercent', {
    form: values.size,
    default: 100,
    note: 'as a number; the default of a daemon is 0',
  }),
  ofService('deploymentConfiguration.maximumPercent', {
    form: values.size,
    default: 200,
    note: 'as a number; the default of a daemon is 100',
  }),
  ofService('deploymentConfiguration.strategy', { default: 'ROLLING' }),
  ofService('healthCheckGracePeriodSeconds', { form: values.size, default: 0, note: 'as a number' }),
  {
    path: 'schedule',
    from: ['trigger', 'scheduleExpression'],
    form: values.scheduleExpression,
    note: 'in any spacing',
  },
  {
    path: 'schedule.timezone',
    from: ['trigger', 'scheduleExpressionTimezone'],
    form: (zone) => (zone === 'Etc/UTC' ? 'UTC' : zone),
    default: 'UTC',
  },
  { path: 'schedule.startDate', from: ['trigger', 'startDate'], form: values.time },
  { path: 'schedule.endDate', from: ['trigger', 'endDate'], form: values.time },
  {
    path: 'schedule.windowMinutes',
    from: ['trigger', 'flexibleTimeWindow', 'maximumWindowInMinutes'],
    form: values.size,
    default: 0,
  },
  { ...NO_ORDER, path: 'eventPattern', from: ['trigger', 'eventPattern'], form: values.eventPattern, hidden: true },
  { path: 'source', from: ['trigger', 'source'] },
  {
    ...NO_ORDER,
    path: 'source.filters',
    from: ['trigger', 'sourceParameters', 'filterCriteria', 'filters'],
    form: values.pipeFilters,
    hidden: true,
  },
  { path: 'enrichment', from: ['trigger', 'enrichment'] },
  { path: 'inputPaths', from: ['inputPaths'], form: (paths) => paths, hidden: true },

  { path: 'overrides.cpu', from: ['override', 'cpu'], form: values.size },
  { path: 'overrides.memory', from: ['override', 'memory'], form: values.size },
  { path: 'overrides.taskRoleArn', from: ['override', 'taskRoleArn'], grantsAccess: true },
  { path: 'overrides.executionRoleArn', from: ['override', 'executionRoleArn'], grantsAccess: true },
  { path: 'overrides.ephemeralStorage', from: ['override', 'ephemeralStorage', 'sizeInGiB'], form: values.size },
];

/** Of each container's override. Its variables are compared by name, and are hidden, as is anything else in it. */
export const CONTAINER_SIZES = ['cpu', 'memory', 'memoryReservation'] as const;

const FIELDS_BY_PATH = new Map(LAUNCHER_FIELDS.map((field) => [field.path, field]));

export const fieldAt = (path: string): LauncherField | undefined => FIELDS_BY_PATH.get(path);

export const grantsAccess = ({ path }: Change): boolean => fieldAt(path)?.grantsAccess === true;

const IN_CONTAINER =
  /^overrides\.containerOverrides\[.*?\]\.(?:(cpu|memory|memoryReservation|command)|environment\[(.*)\])$/s;

/** What a path names in a container's override, if that is a size, its command or a variable. */
export function containerSettingAt(path: string): { key: string; variable?: string } | undefined {
  const match = IN_CONTAINER.exec(path);
  return match ? { key: match[1] ?? 'environment', variable: match[2] } : undefined;
}

export function isContainerSize(path: string): boolean {
  const key = containerSettingAt(path)?.key;
  return CONTAINER_SIZES.some((size) => size === key);
}

export function mayHoldSecret(path: string): boolean {
  const field = fieldAt(path);
  return field ? field.hidden === true : path.startsWith('overrides') && !isContainerSize(path);
}

/** `reveal` names a variable, or a field by its last word. It never shows what the table does not know. */
export function isRevealed(path: string, reveal: Matcher): boolean {
  const inContainer = containerSettingAt(path);
  const name = inContainer?.variable ?? inContainer?.key ?? fieldAt(path)?.path.split('.').at(-1);
  return name !== undefined && name !== MASK && name !== '?' && reveal(name);
}
