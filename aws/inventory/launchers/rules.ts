// A rule's entry in the listing says neither what it targets nor when it changed, so every rule costs a read.
import { readRuleTarget } from '../../../core/kinds/rule/launcher';
import { asObject, asText, type Json, type JsonObject } from '../../../core/util/json';
import { type ListRequest, PAGE_SIZE, readAllPages, readPage } from '../../client/answers';
import { malformedAnswer } from '../../client/failures';
import type { ScopeClient } from '../../client/scope-client';
import { type LauncherResource, type LauncherSource, pathOf } from './source';

const BUSES: ListRequest = {
  action: 'events:ListEventBuses',
  input: { Limit: PAGE_SIZE },
  itemsKey: 'EventBuses',
  tokenKey: 'NextToken',
};

const rulesOn = (EventBusName: string, NamePrefix?: string): ListRequest => ({
  action: 'events:ListRules',
  input: { EventBusName, NamePrefix, Limit: PAGE_SIZE },
  itemsKey: 'Rules',
  tokenKey: 'NextToken',
  mayBeGone: true,
});

const targetsOf = (EventBusName: string, Rule: string): ListRequest => ({
  action: 'events:ListTargetsByRule',
  input: { EventBusName, Rule, Limit: PAGE_SIZE },
  itemsKey: 'Targets',
  tokenKey: 'NextToken',
  mayBeGone: true,
});

/** The ARN ends in `rule/NAME` or `rule/BUS/NAME`, and a partner's bus has slashes in its name. */
function busAndName({ address, listed }: LauncherResource): { bus: string; name: string } {
  const path = pathOf(address);
  const busInArn = path.length > 1 ? path.slice(0, -1).join('/') : 'default';
  return { bus: asText(listed?.EventBusName) ?? busInArn, name: asText(listed?.Name) ?? path.at(-1) ?? '' };
}

/** Only the listing gives a rule's state and schedule. */
async function findRule(aws: ScopeClient, bus: string, name: string): Promise<JsonObject> {
  const rules = (await readAllPages(aws, rulesOn(bus, name))).map(asObject);
  const rule = rules.find(({ Name }) => Name === name);
  if (!rule) throw malformedAnswer('events:ListRules');
  return rule;
}

export const ruleSource: LauncherSource = {
  batchSize: 1,

  async listParents(aws) {
    const buses = await readAllPages(aws, BUSES);
    return buses.flatMap((bus) => asText(asObject(bus).Name) ?? []);
  },

  async list(aws, bus, token) {
    const page = await readPage(aws, rulesOn(bus), token);
    const toResource = (rule: Json): LauncherResource => ({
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
