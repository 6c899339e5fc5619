// The settings of a launcher that are compared. This table drives comparison, hiding and the manual.
import type { Json } from '../util/json';
import type { Path } from './loose';
import * as values from './values';

/** Where a launcher keeps its settings. Each part may come in any spelling. */
export interface SettingsSource {
  /** The ECS parameters, the RunTask request or the service. */
  readonly task?: Json;
  /** The task override. */
  readonly override?: Json;
  /** The Pipe, rule or schedule that decides when the task starts. */
  readonly trigger?: Json;
  readonly cluster?: Json;
  readonly role?: Json;
  /** How a rule takes its variables, or its whole input, from the event. */
  readonly inputPaths?: Json;
}

export interface LauncherField {
  readonly path: string;
  /** The part of the source that holds it, and the way to it there. */
  readonly from: readonly [keyof SettingsSource, ...Path];
  /** Default: `anySpelling`. */
  readonly form?: values.Canonicalize;
  /** What leaving it out means. */
  readonly default?: Json;
  /** It may hold a secret, so only a hash of it is kept. */
  readonly hidden?: true;
  /** It decides what the task may do, or who may reach it. No other finding ever stands in for a change to it. */
  readonly grantsAccess?: true;
  readonly note?: string;
}

const NETWORK = ['task', 'networkConfiguration', 'awsvpcConfiguration'] as const;
const NO_ORDER = { form: values.unordered, note: 'in any order' };

export const LAUNCHER_FIELDS: readonly LauncherField[] = [
  { path: 'cluster', from: ['cluster'], default: 'default', note: 'by name or ARN' },
  { path: 'role', from: ['role'], grantsAccess: true },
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
  { path: 'placementStrategy', from: ['task', 'placementStrategy'] },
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
