// Turns a message of one of the rules in rules.ts into hints.
import type { LauncherKind } from '../launcher/launcher';
import { parseReference, pointsInto, type Reference, type Scope } from '../util/arn';
import { unique } from '../util/collections';
import { UserError } from '../util/errors';
import { asObject, asText } from '../util/json';
import { parseTime } from '../util/time';
import {
  calledServiceAddress,
  pipeAddress,
  ruleAddress,
  scheduleAddress,
  serviceAddress,
  stateMachineAddress,
} from './addresses';
import { type CallRuleName, CALLS, deletedRevisionFields } from './calls';
import type { Hint, HintSubject } from './hint';
import { arnIn, type Fields, matching } from './names';

const EVENT_ID = /^[\w-]{1,64}$/;
const ACCOUNT = /^\d{12}$/;
const REGION = /^[a-z]{2,4}(-[a-z]{1,16}){1,2}-\d{1,2}$/;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d:\d\d)$/;
const CALLER = /^arn:[\w-]+:(iam|sts)::\d{12}:[\w+=,.@:/-]+$/;

/** What follows the slash in each ARN of a task's event. The ARN of an old task lacks the cluster. */
const TASK_PATH = /^([\w-]{1,255}\/)?[\w-]{1,64}$/;
const CLUSTER_PATH = /^[\w-]{1,255}$/;
const DEFINITION_PATH = /^[\w-]{1,255}:\d{1,10}$/;

const WHOLE_SCOPE: HintSubject = { type: 'scope' };

const malformed = (problem: string): UserError =>
  new UserError(
    `The event ${problem}. Only the rules of the watch and of its member template should write to its queues.`,
  );

function required(fields: Fields, name: string, pattern: RegExp): string {
  const text = matching(fields[name], pattern);
  if (!text) throw malformed(`has no valid ${name}`);
  return text;
}

function referenceIn(scope: Scope, text: string | undefined): Reference | undefined {
  const reference = parseReference(text ?? '');
  return pointsInto(scope, reference) ? reference : undefined;
}

function registeredFamily(scope: Scope, fields: Fields): HintSubject {
  const reference = referenceIn(scope, fields.arn) ?? referenceIn(scope, fields.family);
  if (!reference) return WHOLE_SCOPE;
  const { family, revision } = reference;
  return revision === undefined ? { type: 'family', family } : { type: 'family', family, revision };
}

function removedFamilies(scope: Scope, fields: Fields): HintSubject[] {
  const deregistered = fields.definition ?? fields.arn;
  const deleted = deletedRevisionFields().map((name) => fields[name]);
  const named = [deregistered, ...deleted].filter((text) => text !== undefined);
  const families = named.flatMap((text) => referenceIn(scope, text)?.family ?? []);
  if (families.length === 0 || families.length < named.length) return [WHOLE_SCOPE];
  return unique(families).map((family) => ({ type: 'family', family, isRemoval: true }));
}

function launcherSubject(kind: LauncherKind, address: string | undefined, mayBeNew: boolean): HintSubject {
  if (!address) return WHOLE_SCOPE;
  return mayBeNew ? { type: 'launcher', kind, address, mayBeNew } : { type: 'launcher', kind, address };
}

function subjectsOfCall(rule: CallRuleName, scope: Scope, fields: Fields): HintSubject[] {
  const call = CALLS[rule].find((known) => known === fields.call);
  if (!call) throw malformed('is for an API call that the watch does not listen for');
  const mayBeNew = /^(Create|Update|PutTargets)/.test(call);
  switch (rule) {
    case 'Definitions':
      return call === 'RegisterTaskDefinition' ? [registeredFamily(scope, fields)] : removedFamilies(scope, fields);
    case 'Services':
      return [launcherSubject('service', calledServiceAddress(scope, fields), mayBeNew)];
    case 'Pipes':
      return [launcherSubject('pipe', pipeAddress(scope, fields), mayBeNew)];
    case 'Rules':
      return [launcherSubject('rule', ruleAddress(scope, fields), mayBeNew)];
    case 'Schedules':
      return [launcherSubject('schedule', scheduleAddress(scope, fields), mayBeNew)];
    case 'StateMachines':
      return [launcherSubject('state-machine', stateMachineAddress(scope, fields), mayBeNew)];
  }
}

function failedTasks(scope: Scope, fields: Fields): HintSubject[] {
  // A managed daemon has definitions of another kind, which the watch does not read.
  if (fields.definition?.startsWith(arnIn(scope, 'ecs', 'daemon-task-definition/'))) return [];

  const requiredArn = (name: string, type: string, path: RegExp): string => {
    const arn = fields[name] ?? '';
    const start = arnIn(scope, 'ecs', `${type}/`);
    if (!arn.startsWith(start) || !path.test(arn.slice(start.length))) throw malformed(`has no valid ${name} ARN`);
    return arn;
  };
  const task = requiredArn('task', 'task', TASK_PATH);
  const cluster = requiredArn('cluster', 'cluster', CLUSTER_PATH);
  const definition = requiredArn('definition', 'task-definition', DEFINITION_PATH);
  return [{ type: 'task', task, cluster, definition }];
}

const isCallRule = (rule: string): rule is CallRuleName => Object.hasOwn(CALLS, rule);

function subjectsOf(scope: Scope, fields: Fields): HintSubject[] {
  const { rule = '' } = fields;
  if (isCallRule(rule)) return subjectsOfCall(rule, scope, fields);
  if (rule === 'FailedTasks') return failedTasks(scope, fields);
  if (rule === 'FailedDeployments') {
    // These events need no trail, so one may be the first that is heard of a new service.
    return [launcherSubject('service', serviceAddress(scope, fields.arn, fields.cluster), true)];
  }
  throw malformed('does not come from an EventBridge rule of the watch');
}

/** Takes the parsed JSON that a rule's transformer made. Throws a UserError, which never quotes it, for anything else. */
export function hintsIn(message: unknown): Hint[] {
  const entries = Object.entries(asObject(message)).map(([name, value]) => [name, asText(value)] as const);
  const fields: Fields = Object.fromEntries(entries);
  const eventId = required(fields, 'id', EVENT_ID);
  const scope = { account: required(fields, 'account', ACCOUNT), region: required(fields, 'region', REGION) };
  const time = parseTime(required(fields, 'time', TIME));
  if (time === undefined) throw malformed('has no valid time');
  const at = parseTime(matching(fields.eventTime, TIME)) ?? time;
  const by = matching(fields.by, CALLER);
  const hints = subjectsOf(scope, fields).map((subject) => ({ eventId, scope, subject, at }));
  return by ? hints.map((hint) => ({ ...hint, by })) : hints;
}
