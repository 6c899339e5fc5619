// The CloudFormation template of the role that the watch assumes in another account.
// What is known when it is printed is written into it, never made a parameter's default: on an update, a stack keeps the
// value that a parameter had, whatever the new default is.
import { EVENT_QUEUES_PATTERN, forwardingResources } from '../events/forwarding';
import { LAUNCHER_DECRYPT_CONDITION } from '../kinds/read-actions';
import { TAGS_ACTION } from '../reads/tags';
import { grantedReadActions } from '../settings/config';
import type { Settings } from '../settings/settings';
import { DEFAULTS } from '../settings/values';
import type { Json, JsonObject } from '../util/json';

/** The IAM path of the hub's roles that scan. Member roles trust it, so a recreated hub role is still trusted. */
export const SCANNER_ROLE_PATH = '/drift-watch/';

/** The template asks for whatever is not given. */
export interface Hub {
  readonly hubAccount?: string;
  /** The start of the ARNs of its event queues. */
  readonly eventQueues?: string;
}

function asksForQueues({ events = DEFAULTS.events }: Settings, { eventQueues }: Hub): boolean {
  return events && eventQueues === undefined;
}

function parameters(settings: Settings, hub: Hub): JsonObject {
  const asked: JsonObject = {
    HubRolePattern: {
      Type: 'String',
      Default: `${SCANNER_ROLE_PATH}*`,
      AllowedPattern: '/.+',
      Description: "Path and name of the hub's roles that may assume this one.",
    },
  };
  if (hub.hubAccount === undefined) {
    asked.HubAccountId = {
      Type: 'String',
      AllowedPattern: '\\d{12}',
      Description: 'The account that the watch runs in.',
    };
  }
  if (settings.memberRoleName === undefined) {
    asked.RoleName = {
      Type: 'String',
      Default: DEFAULTS.memberRoleName,
      Description: 'Must equal the memberRoleName setting.',
    };
  }
  if (asksForQueues(settings, hub)) {
    // With a default, a deploy over a stack that forwards events would remove its rules without a word.
    asked.EventQueueArnPrefix = {
      Type: 'String',
      AllowedPattern: `(${EVENT_QUEUES_PATTERN})?`,
      Description: "The watch's stack output of this name. Leave it empty to forward no events.",
    };
  }
  return asked;
}

function readerRole(settings: Settings, { hubAccount = '${HubAccountId}' }: Hub): JsonObject {
  const inHub = (resource: string): Json => ({ 'Fn::Sub': `arn:\${AWS::Partition}:iam::${hubAccount}:${resource}` });
  const trust = {
    Effect: 'Allow',
    Action: 'sts:AssumeRole',
    // Naming the role as the principal would bind its unique id, which changes when the role is recreated.
    Principal: { AWS: inHub('root') },
    Condition: { ArnLike: { 'aws:PrincipalArn': inHub('role${HubRolePattern}') } },
  };
  const read = { Effect: 'Allow', Action: [...grantedReadActions(settings), TAGS_ACTION], Resource: '*' };
  return {
    Type: 'AWS::IAM::Role',
    Properties: {
      RoleName: settings.memberRoleName ?? { Ref: 'RoleName' },
      AssumeRolePolicyDocument: { Version: '2012-10-17', Statement: [trust] },
      Policies: [{ PolicyName: 'Read', PolicyDocument: { Version: '2012-10-17', Statement: [read] } }],
    },
  };
}

function decryptPolicy(keyArns: string[]): JsonObject {
  const decrypt = { Effect: 'Allow', Action: 'kms:Decrypt', Resource: keyArns, Condition: LAUNCHER_DECRYPT_CONDITION };
  return {
    Type: 'AWS::IAM::Policy',
    Properties: {
      PolicyName: 'DecryptLaunchers',
      Roles: [{ Ref: 'Reader' }],
      PolicyDocument: { Version: '2012-10-17', Statement: [decrypt] },
    },
  };
}

function forwardsEvents({ hubAccount, eventQueues }: Hub): Json {
  // A StackSet may reach the hub too, whose own stack has the rules already.
  const isMember = {
    'Fn::Not': [{ 'Fn::Equals': [hubAccount ?? { Ref: 'HubAccountId' }, { Ref: 'AWS::AccountId' }] }],
  };
  if (eventQueues !== undefined) return isMember;
  const hasQueues = { 'Fn::Not': [{ 'Fn::Equals': [{ Ref: 'EventQueueArnPrefix' }, ''] }] };
  return { 'Fn::And': [isMember, hasQueues] };
}

/** It is plain CloudFormation, fit for StackSets. */
export function memberRoleTemplate(settings: Settings, hub: Hub): JsonObject {
  const { launcherKeyArns = [] } = settings;
  const resources: JsonObject = { Reader: readerRole(settings, hub) };
  if (launcherKeyArns.length > 0) resources.DecryptLaunchers = decryptPolicy(launcherKeyArns);
  const template = {
    AWSTemplateFormatVersion: '2010-09-09',
    Description:
      "Lets ecs-drift-watch in the hub account read task definitions and their launchers. Deploy it in the watch's region only.",
    Parameters: parameters(settings, hub),
  };
  if (hub.eventQueues === undefined && !asksForQueues(settings, hub)) return { ...template, Resources: resources };
  return {
    ...template,
    Conditions: { ForwardsEvents: forwardsEvents(hub) },
    Resources: { ...resources, ...forwardingResources(hub.eventQueues) },
  };
}
