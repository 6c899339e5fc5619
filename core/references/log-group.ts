// The log groups of the awslogs driver.
import { matching } from '../kinds/shared/event-rule';
import { readPages } from '../reads/reader';
import { arnIn, type Scope } from '../util/arn';
import { chunks } from '../util/collections';
import { asObject, asObjects, asText, type Json, type JsonObject } from '../util/json';
import { awsCommand } from '../util/shell';
import { FOUND, GONE, type Lookup, type Needed, type ResourceKind } from './resource';

const MAX_NAMES_PER_CALL = 50;

function groupOf(container: JsonObject, scope: Scope): Needed[] {
  const group = logGroupOf(container);
  const options = asObject(asObject(container.logConfiguration).options);
  const isMadeByEcs = /^(true|t|1)$/i.test(asText(options['awslogs-create-group']) ?? '');
  if (!group || isMadeByEcs || options['awslogs-endpoint'] !== undefined) return [];

  const { name, region = scope.region } = group;
  return [{ type: 'log group', id: arnIn({ ...scope, region }, 'logs', `log-group:${name}`), name, region }];
}

/** The names are in ASCII order, so the group comes first among those that start with its name. */
async function exists(lookup: Lookup, { name, region }: Needed): Promise<boolean> {
  const pages = readPages(lookup, {
    action: 'logs:DescribeLogGroups',
    input: { logGroupNamePrefix: name },
    itemsKey: 'logGroups',
    tokenKey: 'nextToken',
    region,
  });
  for await (const { items } of pages) {
    if (items.length > 0) return items.some((group) => asObject(group).logGroupName === name);
  }
  return false;
}

/** This is all that CloudWatch allows in a name, less a first hyphen, which a command would take for a flag. */
const GROUP_NAME = /^[\w./#][\w./#-]{0,511}$/;

export function logGroupOf({ logConfiguration }: JsonObject): { name: string; region?: string } | undefined {
  const { logDriver, options } = asObject(logConfiguration);
  const name = matching(asText(asObject(options)['awslogs-group']), GROUP_NAME);
  const region = matching(asText(asObject(options)['awslogs-region']), /^[a-z]{2,4}(-[a-z]+){1,2}-\d{1,2}$/);
  return logDriver === 'awslogs' && name !== undefined ? { name, region } : undefined;
}

export const logGroupKind: ResourceKind = {
  actions: ['logs:DescribeLogGroups'],

  inDefinition: (definition, scope) =>
    asObjects(definition.containerDefinitions).flatMap((container) => groupOf(container, scope)),

  async look(lookup, needed, region) {
    // AWS does not say what an unknown name does to a call for many, so only a call for that one shows that it is gone.
    const found = new Set<Json | undefined>();
    const batches = needed.length > 1 ? chunks(needed, MAX_NAMES_PER_CALL) : [];
    await lookup.each(batches, async (batch) => {
      const answer = await lookup.read(
        'logs:DescribeLogGroups',
        { logGroupIdentifiers: batch.map(({ name }) => name) },
        region,
      );
      for (const { logGroupName } of asObjects(answer?.logGroups)) found.add(logGroupName);
    });
    await lookup.each(needed, async (group) => {
      lookup.report(group, found.has(group.name) || (await exists(lookup, group)) ? FOUND : GONE);
    });
  },

  describe: ({ name, region }) => ({
    predicate: 'does not exist',
    fix: `make it again:  ${awsCommand(['logs', 'create-log-group'], { 'log-group-name': name, region })}`,
  }),
};
