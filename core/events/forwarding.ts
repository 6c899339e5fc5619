// The part of the member template that sends an account's events to the hub's queues.
// The target is a queue, not the hub's bus: a rule that targets a bus takes no transformer, and would send the secrets.
import { EVENT_QUEUES, type EventQueueName, type EventRule } from '../kinds/shared/event-rule';
import type { Json, JsonObject } from '../util/json';
import { eventRules } from './rules';

/** The IAM path of the members' roles that the hub's queues admit. */
export const FORWARDER_ROLE_PATH = '/drift-watch-events/';

/** The start that the ARNs of the hub's queues share. The whole ARN of one of them is refused. */
export const EVENT_QUEUES_PATTERN = 'arn:[\\w-]+:sqs:[\\w-]+:\\d{12}:[\\w-]{1,64}(?<!-changes)(?<!-failures)';

function queueArn(prefix: string | undefined, queue: EventQueueName): Json {
  return prefix === undefined ? { 'Fn::Sub': `\${EventQueueArnPrefix}-${queue}` } : `${prefix}-${queue}`;
}

function forwarderRole(prefix: string | undefined): JsonObject {
  const trust = {
    Effect: 'Allow',
    Action: 'sts:AssumeRole',
    Principal: { Service: 'events.amazonaws.com' },
    Condition: { StringEquals: { 'aws:SourceAccount': { Ref: 'AWS::AccountId' } } },
  };
  const queueArns = EVENT_QUEUES.map((queue) => queueArn(prefix, queue));
  const send = { Effect: 'Allow', Action: 'sqs:SendMessage', Resource: queueArns };
  return {
    Type: 'AWS::IAM::Role',
    Condition: 'ForwardsEvents',
    Properties: {
      Path: FORWARDER_ROLE_PATH,
      AssumeRolePolicyDocument: { Version: '2012-10-17', Statement: [trust] },
      Policies: [{ PolicyName: 'Send', PolicyDocument: { Version: '2012-10-17', Statement: [send] } }],
    },
  };
}

function forwardingRule(
  prefix: string | undefined,
  { description, queue, pattern, paths, template }: EventRule,
): JsonObject {
  const target = {
    Id: 'Queue',
    Arn: queueArn(prefix, queue),
    RoleArn: { 'Fn::GetAtt': ['Forwarder', 'Arn'] },
    InputTransformer: { InputPathsMap: paths, InputTemplate: template },
  };
  return {
    Type: 'AWS::Events::Rule',
    Condition: 'ForwardsEvents',
    Properties: {
      Description: `ecs-drift-watch: ${description}`,
      EventPattern: { account: [{ Ref: 'AWS::AccountId' }], ...pattern },
      Targets: [target],
    },
  };
}

/**
 * Resources for a template that has the condition `ForwardsEvents`. `prefix` is the start of the queues' ARNs. Without it,
 * the template needs the parameter `EventQueueArnPrefix`.
 */
export function forwardingResources(prefix: string | undefined): JsonObject {
  const resources: JsonObject = { Forwarder: forwarderRole(prefix) };
  for (const rule of eventRules()) resources[`Forward${rule.name}`] = forwardingRule(prefix, rule);
  return resources;
}
