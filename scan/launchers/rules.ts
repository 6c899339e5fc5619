import {
  type EventBridgeClient,
  ListEventBusesCommand,
  ListRulesCommand,
  ListTargetsByRuleCommand,
  type Rule,
} from '@aws-sdk/client-eventbridge';
import type { Scope } from '../../core/util/arn';
import { readRuleTarget } from '../../core/launcher/read';
import type { LauncherSource, Lookup } from '../account';
import { unlessGone } from '../aws/errors';
import { plain } from '../aws/plain';
import { collect } from '../concurrently';

/** EventBridge's client comes without paginators. */
async function* pages<Page extends { NextToken?: string }>(
  list: (page: { NextToken?: string; Limit: number }) => Promise<Page>,
): AsyncGenerator<Page> {
  let NextToken: string | undefined;
  do {
    const page = await list({ NextToken, Limit: 100 });
    yield page;
    NextToken = page.NextToken;
  } while (NextToken);
}

export function ruleSource(client: EventBridgeClient, scope: Scope): LauncherSource {
  // A rule's summary does not say what it targets, so each rule costs a read.
  const lookup = ({ Name = '', Arn = '', State }: Rule, EventBusName?: string): Lookup => ({
    resources: [Arn],
    async read() {
      const listing = pages((page) => client.send(new ListTargetsByRuleCommand({ Rule: Name, EventBusName, ...page })));
      const targets = await unlessGone(collect(listing, (page) => page.Targets));
      return (targets ?? []).flatMap(
        (target) => readRuleTarget(plain(target), State, { name: Name, resource: Arn, scope }) ?? [],
      );
    },
  });

  const rulesOn = async (EventBusName?: string): Promise<Lookup[]> => {
    const listing = pages((page) => client.send(new ListRulesCommand({ EventBusName, ...page })));
    const rules = await unlessGone(collect(listing, (page) => page.Rules));
    return (rules ?? []).map((rule) => lookup(rule, EventBusName));
  };

  return async (attempt) => {
    const buses = await collect(
      pages((page) => client.send(new ListEventBusesCommand(page))),
      (page) => page.EventBuses,
    );
    return (await Promise.all(buses.map(({ Name }) => attempt(() => rulesOn(Name))))).flat();
  };
}
