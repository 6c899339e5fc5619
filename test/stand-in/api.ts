// The watched services' read calls, with AWS's paging, ordering and errors.
import { parseReference } from '../../core/util/arn';
import { unique } from '../../core/util/collections';
import { asList, asNumber, asObject, asText, type Json, type JsonObject } from '../../core/util/json';
import type { FakeScope } from './scope';

export class AwsError extends Error {
  constructor(
    readonly code: string,
    message = code,
    readonly status = 400,
  ) {
    super(message);
  }
}

function page(items: readonly (Json | undefined)[], input: JsonObject, name: string, usualSize = 100): JsonObject {
  const size = Number(input.maxResults ?? input.Limit ?? input.MaxResults ?? usualSize);
  if (size > 100) throw new AwsError('ValidationException', 'At most 100 results a page.');
  const start = Number(input.nextToken ?? input.NextToken ?? 0);
  const token = start + size < items.length ? String(start + size) : undefined;
  return {
    [name]: items.slice(start, start + size).map((item) => item ?? null),
    [/^[a-z]/.test(name) ? 'nextToken' : 'NextToken']: token,
  };
}

function found(value: JsonObject | undefined): JsonObject {
  if (!value) throw new AwsError('ResourceNotFoundException', 'It does not exist.', 404);
  return value;
}

const busOf = (holder: JsonObject): string => asText(holder.EventBusName) ?? 'default';
const groupOf = (holder: JsonObject): string => asText(holder.GroupName ?? holder.groupName) ?? 'default';

export const API: Readonly<Record<string, (scope: FakeScope, input: JsonObject) => JsonObject>> = {
  ListTaskDefinitions(scope, input) {
    const arns = scope.list(asText(input.status) ?? 'ACTIVE', asText(input.familyPrefix));
    return page(input.sort === 'DESC' ? arns.toReversed() : arns, input, 'taskDefinitionArns');
  },
  ListTaskDefinitionFamilies: (scope, input) =>
    page(input.status === 'ACTIVE' ? scope.activeFamilies() : [...scope.families.keys()], input, 'families'),
  DescribeTaskDefinition(scope, input) {
    const { family = '', revision } = parseReference(asText(input.taskDefinition) ?? '') ?? {};
    const taskDefinition = scope.describe(family, asNumber(revision));
    if (!taskDefinition) throw new AwsError('ClientException', 'Unable to describe task definition.');
    return { taskDefinition };
  },
  ListClusters: (scope, input) =>
    page(unique([...scope.services.values()].map(({ clusterArn }) => clusterArn)), input, 'clusterArns'),
  ListServices: (scope, input) =>
    page(
      [...scope.services.values()]
        .filter(({ clusterArn }) => clusterArn === input.cluster)
        .map(({ serviceArn }) => serviceArn),
      input,
      'serviceArns',
      10,
    ),
  DescribeServices(scope, input) {
    const arns = asList(input.services).flatMap((arn) => asText(arn) ?? []);
    if (arns.length > 10) throw new AwsError('InvalidParameterException', 'At most 10 services a call.');
    return {
      services: arns.map((arn) => scope.services.get(arn)).filter((service) => service !== undefined),
      failures: arns.filter((arn) => !scope.services.has(arn)).map((arn) => ({ arn, reason: 'MISSING' })),
    };
  },
  ListPipes: (scope, input) =>
    page(
      [...scope.pipes.values()].map(({ Name, Arn, Target }) => ({ Name, Arn, Target })),
      input,
      'Pipes',
    ),
  DescribePipe(scope, input) {
    const pipe = scope.pipes.get(asText(input.Name) ?? '');
    if (!pipe) throw new AwsError('NotFoundException', 'It does not exist.', 404);
    return pipe;
  },
  ListEventBuses: (scope, input) =>
    page(
      unique(['default', ...scope.rules.map(({ rule }) => busOf(rule))]).map((Name) => ({ Name })),
      input,
      'EventBuses',
    ),
  ListRules: (scope, input) =>
    page(
      scope.rules.map(({ rule }) => rule).filter((rule) => busOf(rule) === busOf(input)),
      input,
      'Rules',
    ),
  ListTargetsByRule(scope, input) {
    const entry = found(scope.rules.find(({ rule }) => rule.Name === input.Rule && busOf(rule) === busOf(input)));
    return page(asList(entry.targets), input, 'Targets');
  },
  ListSchedules: (scope, input) =>
    page(
      scope.schedules.map(({ Name, GroupName, Arn, Target }) => ({
        Name,
        GroupName,
        Arn,
        Target: { Arn: asObject(Target).Arn },
      })),
      input,
      'Schedules',
    ),
  GetSchedule: (scope, input) =>
    found(scope.schedules.find((schedule) => schedule.Name === input.Name && groupOf(schedule) === groupOf(input))),
};
