// Tries each of a scan's reads once, to see whether it is allowed and answered.
import { unlistedFields } from '../../core/definition/schema/fields';
import { needsOf } from '../../core/engine/evaluate';
import { KINDS } from '../../core/kinds';
import type { ReadAction } from '../../core/kinds/read-actions';
import type { LauncherKind } from '../../core/launcher/launcher';
import { ReadError, type ScanPart } from '../../core/reads/failure';
import type { Config } from '../../core/settings/config';
import { arnIn, type Scope } from '../../core/util/arn';
import { unique } from '../../core/util/collections';
import type { JsonObject } from '../../core/util/json';
import { Failures } from '../client/failures';
import { type ScanContext, type ScopeClient, withTags } from '../client/scope-client';
import { concurrently } from '../client/timing';
import { describeDefinition, listActiveFamilies, listActiveRevisions } from '../revisions/definitions';
import { readsTasks } from '../tasks/task-reading';
import { watchedKinds } from './survey';

/** Where there is nothing to describe, this is asked for. AWS checks the permission first, so "not found" proves it. */
const MADE_UP_NAME = 'drift-watch-doctor';
const MADE_UP_TASK = '0'.repeat(32);
const MADE_UP_ID = '0'.repeat(17);
const DEFINITIONS_SAMPLED = 3;

export interface Probe {
  readonly failures: Failures;
  /** Of the definitions that it sampled. */
  readonly unlistedFields: readonly string[];
}

function madeUpAddress(kind: LauncherKind, scope: Scope): string {
  const { service, prefix, pathFrom } = KINDS[kind].address;
  const path = pathFrom((_, byDefault) => byDefault ?? MADE_UP_NAME);
  return arnIn(scope, service, prefix + path.join('/'));
}

/** Any complaint about the made-up resource itself shows that the call got through. */
async function askForNothing({ failures }: ScanContext, part: ScanPart, read: () => Promise<unknown>): Promise<void> {
  try {
    await read();
  } catch (error) {
    if (!(error instanceof ReadError) || error.failure.cause !== 'failed') failures.add(part, error);
  }
}

async function probeDefinitions(context: ScanContext): Promise<string[]> {
  const { aws, failures } = context;
  await failures.attempt('definitions', () => listActiveRevisions(aws));
  const families = await failures.attempt('definitions', () => listActiveFamilies(aws));
  const sample = families?.items.slice(0, DEFINITIONS_SAMPLED) ?? [];
  if (sample.length === 0) await askForNothing(context, 'definitions', () => describeDefinition(aws, MADE_UP_NAME));

  const fields: string[] = [];
  for (const family of sample) {
    const described = await failures.attempt('definitions', () => describeDefinition(aws, family));
    if (described) fields.push(...unlistedFields(described.body));
  }
  return fields;
}

/** Every bus and cluster is tried, since each may have a key or a policy of its own. */
async function probeLaunchers(context: ScanContext, kind: LauncherKind): Promise<void> {
  const { aws, failures } = context;
  const source = KINDS[kind].source;
  if (source.isMissingFrom(aws.scope.region)) return;
  const parents = (await failures.attempt(kind, () => source.listParents(aws))) ?? [];

  let hasResources = false;
  for (const parent of parents.length > 0 ? parents : ['default']) {
    const page = await failures.attempt(kind, () => source.list(aws, parent));
    // Another call would only wait as long.
    if (failures.all.some(({ part, cause }) => part === kind && cause === 'unreachable')) return;
    const first = page?.items[0];
    if (!first) continue;
    hasResources = true;
    await failures.attempt(kind, () => source.read(aws, [first]));
  }
  if (hasResources) return;
  await askForNothing(context, kind, () => source.read(aws, [{ address: madeUpAddress(kind, aws.scope) }]));
}

export async function probeTasks(context: ScanContext): Promise<void> {
  const { aws, config } = context;
  if (!readsTasks(config)) return;
  await askForNothing(context, 'tasks', () => aws.read('ecs:ListTasks', { cluster: 'default', maxResults: 1 }));
  await askForNothing(context, 'tasks', () =>
    aws.read('ecs:DescribeTasks', { cluster: 'default', tasks: [MADE_UP_TASK] }),
  );
}

/** An input for each read of references that asks for little or nothing. */
function referenceProbes(scope: Scope): Partial<Record<ReadAction, JsonObject>> {
  const repository = { repositoryName: MADE_UP_NAME };
  return {
    'ec2:DescribeSecurityGroups': { Filters: [{ Name: 'group-id', Values: [`sg-${MADE_UP_ID}`] }] },
    'ec2:DescribeSubnets': { Filters: [{ Name: 'subnet-id', Values: [`subnet-${MADE_UP_ID}`] }] },
    'ecr:DescribeImages': repository,
    'ecr:DescribePullThroughCacheRules': { maxResults: 1 },
    'ecr:GetLifecyclePolicy': repository,
    'ecs:DescribeServiceRevisions': {
      serviceRevisionArns: [arnIn(scope, 'ecs', `service-revision/default/${MADE_UP_NAME}/1`)],
    },
    'iam:GetRole': { RoleName: MADE_UP_NAME },
    'iam:ListRoles': { MaxItems: 1 },
    'logs:DescribeLogGroups': { logGroupNamePrefix: MADE_UP_NAME },
    'secretsmanager:DescribeSecret': { SecretId: MADE_UP_NAME },
    'secretsmanager:ListSecrets': { MaxResults: 1 },
    'ssm:DescribeParameters': { MaxResults: 1 },
  };
}

async function probeReferences(context: ScanContext): Promise<void> {
  const { aws, config } = context;
  const inputs = referenceProbes(aws.scope);
  await concurrently(unique(needsOf(config).flatMap(({ actions }) => actions)), async (action) => {
    const input = inputs[action];
    if (input) await askForNothing(context, 'references', () => aws.read(action, input));
  });
}

export async function probeScope(aws: ScopeClient, config: Config): Promise<Probe> {
  const failures = new Failures();
  await failures.attempt('account', () => aws.signIn());
  if (failures.leftUnread('account')) return { failures, unlistedFields: [] };

  const context = { aws: withTags(aws, config, failures), config, failures };
  const [fields] = await Promise.all([
    probeDefinitions(context),
    concurrently(watchedKinds(config.settings, aws.scope.region), (kind) => probeLaunchers(context, kind)),
    probeTasks(context),
    probeReferences(context),
  ]);
  return { failures, unlistedFields: fields };
}
