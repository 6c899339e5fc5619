// EventBridge rules: how they are addressed, read and heard of.
// A rule's entry in the listing says neither what it targets nor when it changed, so every rule costs a read.
import { malformedAnswer } from '../../reads/failure';
import { type ListRequest, PAGE_SIZE, readAllPages, type Reader, readPage } from '../../reads/reader';
import { asObject, asText, type Json, type JsonObject } from '../../util/json';
import { callRule, ecsArns, EVENTBRIDGE_NAME, matching, REQUEST, withoutArn } from '../shared/event-rule';
import {
  type Addressing,
  addressOf,
  type Kind,
  type LauncherEvent,
  type LauncherSource,
  type ListedResource,
  namedAfter,
  pathOf,
} from '../shared/kind';
import { readRuleTarget, ruleDescriptor } from './launcher';

const ACTIONS = ['events:ListEventBuses', 'events:ListRules', 'events:ListTargetsByRule'] as const;
type Action = (typeof ACTIONS)[number];

/** A partner's bus has slashes in its name. */
const BUS_NAME = /^[\w./-]{1,256}$/;

/** The ARN leaves the default bus out. */
const pathOn = (bus?: string, name?: string): (string | undefined)[] => (bus === 'default' ? [name] : [bus, name]);

const addressing: Addressing = {
  service: 'events',
  prefix: 'rule/',
  pathFrom: (nameIn) => pathOn(nameIn('eventBusName', 'default'), nameIn('rule') ?? nameIn('name')),
  // A classic target's `arn` is its cluster's, which must be where the rule is.
  arnAttributes: ['eventBusName', 'arn'],
  isWhole: () => true,
  consolePages: [
    [/^rule\/([\w.-]+)$/, 'events/home?region={region}#/eventbus/default/rules/$1'],
    [/^rule\/([\w.-]+)\/([\w.-]+)$/, 'events/home?region={region}#/eventbus/$1/rules/$2'],
  ],
};

const BUSES: ListRequest<Action> = {
  action: 'events:ListEventBuses',
  input: { Limit: PAGE_SIZE },
  itemsKey: 'EventBuses',
  tokenKey: 'NextToken',
};

const rulesOn = (EventBusName: string, NamePrefix?: string): ListRequest<Action> => ({
  action: 'events:ListRules',
  input: { EventBusName, NamePrefix, Limit: PAGE_SIZE },
  itemsKey: 'Rules',
  tokenKey: 'NextToken',
  mayBeGone: true,
});

const targetsOf = (EventBusName: string, Rule: string): ListRequest<Action> => ({
  action: 'events:ListTargetsByRule',
  input: { EventBusName, Rule, Limit: PAGE_SIZE },
  itemsKey: 'Targets',
  tokenKey: 'NextToken',
  mayBeGone: true,
});

/** The ARN ends in `rule/NAME` or `rule/BUS/NAME`, and a partner's bus has slashes in its name. */
function busAndName({ address, listed }: ListedResource): { bus: string; name: string } {
  const path = pathOf(address);
  const busInArn = path.length > 1 ? path.slice(0, -1).join('/') : 'default';
  return { bus: asText(listed?.EventBusName) ?? busInArn, name: asText(listed?.Name) ?? path.at(-1) ?? '' };
}

/** Only the listing gives a rule's state and schedule. */
async function findRule(aws: Reader<Action>, bus: string, name: string): Promise<JsonObject> {
  const rules = (await readAllPages(aws, rulesOn(bus, name))).map(asObject);
  const rule = rules.find(({ Name }) => Name === name);
  if (!rule) throw malformedAnswer('events:ListRules');
  return rule;
}

const source: LauncherSource<Action> = {
  batchSize: 1,
  isMissingFrom: () => false,

  async listParents(aws) {
    const buses = await readAllPages(aws, BUSES);
    return buses.flatMap((bus) => asText(asObject(bus).Name) ?? []);
  },

  async list(aws, bus, token) {
    const page = await readPage(aws, rulesOn(bus), token);
    const toResource = (rule: Json): ListedResource => ({
      address: asText(asObject(rule).Arn) ?? '',
      listed: { ...asObject(rule), EventBusName: bus },
    });
    return { items: page.items.map(toResource), token: page.token };
  },

  async read(aws, [resource]) {
    if (!resource) return [];
    const { address } = resource;
    const { bus, name } = busAndName(resource);
    const targets = await readAllPages(aws, targetsOf(bus, name));
    if (targets.length === 0) return [];
    const rule = resource.listed ?? (await findRule(aws, bus, name));
    return targets.flatMap((target) => {
      const launcher = readRuleTarget(target, rule, { name, resource: address, scope: aws.scope });
      return launcher ? [{ address, launcher }] : [];
    });
  },
};

const apiCalls: LauncherEvent = {
  rule: callRule({
    name: 'Rules',
    description: 'an EventBridge rule was changed, or was given an ECS target',
    service: 'events',
    calls: ['PutTargets', 'RemoveTargets', 'PutRule', 'EnableRule', 'DisableRule', 'DeleteRule'],
    only: { calls: ['PutTargets'], requests: [{ targets: { arn: ecsArns() } }] },
    paths: { bus: `${REQUEST}.eventBusName`, name: `${REQUEST}.name`, targetsOf: `${REQUEST}.rule` },
  }),
  mayBeNew: (call) => call === 'PutTargets',
  addressIn(scope, fields) {
    const name = matching(fields.targetsOf ?? fields.name, EVENTBRIDGE_NAME);
    const bus = matching(withoutArn(fields.bus ?? 'default', scope, 'events', 'event-bus/'), BUS_NAME);
    return addressOf(addressing, scope, pathOn(bus, name));
  },
};

export const ruleKind: Kind<Action> = {
  plural: 'EventBridge rules',
  descriptor: ruleDescriptor,
  actions: ACTIONS,
  // A bus's key encrypts the patterns and targets of its rules.
  encryptionContextKeys: ['aws:events:event-bus:arn'],
  address: addressing,
  source,
  events: [apiCalls],
  tasks: namedAfter('events-rule'),
};
