// Where AWS keeps a resource that a state declares.
import type { LauncherKind } from '../../core/launcher/launcher';
import { knownText, pick } from '../../core/launcher/loose';
import { partitionOf, type Scope, scopeOfArn } from '../../core/util/arn';
import type { JsonObject } from '../../core/util/json';

interface Addressing {
  /** The AWS service, as an ARN names it. */
  readonly service: string;
  /** Attributes that may hold an ARN in its account and region, the surest first. */
  readonly arns: readonly string[];
  /** The end of its ARN, in parts. A part is undefined if the state does not show it. */
  readonly parts: (values: JsonObject) => (string | undefined)[];
}

/** A name that may be written as an ARN, such as `arn:...:cluster/NAME`. An encrypted one gives undefined. */
function nameIn(values: JsonObject, key: string, fallback?: string): string | undefined {
  return knownText(pick(values, key) ?? fallback)?.replace(/^arn:[^/]*\//, '');
}

const ADDRESSING: Readonly<Record<LauncherKind, Addressing>> = {
  pipe: {
    service: 'pipes',
    arns: ['arn', 'target'],
    parts: (pipe) => ['pipe', nameIn(pipe, 'name')],
  },
  // A classic target's `arn` is its cluster's, which must be where the rule is.
  rule: {
    service: 'events',
    arns: ['eventBusName', 'arn'],
    parts(values) {
      const name = nameIn(values, 'rule') ?? nameIn(values, 'name');
      const bus = nameIn(values, 'eventBusName', 'default');
      return bus === 'default' ? ['rule', name] : ['rule', bus, name];
    },
  },
  schedule: {
    service: 'scheduler',
    arns: ['arn'],
    parts: (schedule) => ['schedule', nameIn(schedule, 'groupName', 'default'), nameIn(schedule, 'name')],
  },
  service: {
    service: 'ecs',
    arns: ['arn', 'serviceArn', 'id', 'cluster'],
    parts: (service) => [
      'service',
      nameIn(service, 'cluster', 'default'),
      nameIn(service, 'name') ?? nameIn(service, 'serviceName'),
    ],
  },
  'state-machine': {
    service: 'states',
    arns: ['arn', 'id'],
    parts: (machine) => ['stateMachine', nameIn(machine, 'stateMachineName') ?? nameIn(machine, 'name')],
  },
};

export interface LiveLocation {
  readonly scope: Scope;
  /** As the kind's source in scan/launchers takes it. */
  readonly arn: string;
}

/** `fallback` is where the flags say to look for a resource that names no account and region. */
export function liveLocationOf(
  kind: LauncherKind,
  values: JsonObject,
  fallback: Scope | undefined,
): LiveLocation | undefined {
  const { service, arns, parts } = ADDRESSING[kind];
  const given = arns.flatMap((key) => knownText(pick(values, key)) ?? []);
  const scope = given.map(scopeOfArn).find((found) => found?.region) ?? fallback;
  if (!scope) return undefined;

  const start = `arn:${partitionOf(scope.region)}:${service}:${scope.region}:${scope.account}:`;
  const separator = kind === 'state-machine' ? ':' : '/';
  const path = parts(values);
  const ownArn = given.find((arn) => arn.startsWith(`${start}${path[0] ?? ''}${separator}`));
  // The ARN of a service from before 2021 lacks the cluster.
  const isWhole = ownArn !== undefined && (kind !== 'service' || ownArn.split('/').length === 3);
  if (isWhole) return { scope, arn: ownArn };
  return path.includes(undefined) ? undefined : { scope, arn: start + path.join(separator) };
}
