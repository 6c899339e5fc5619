// Updates of a service that come back in every plan, because ECS stores the attribute otherwise than it was given.
import { isSensitive } from '../../core/definition/schema/redact';
import type { Values } from '../../core/findings/signature';
import { serviceReference } from '../../core/kinds/service/launcher';
import { dig, isPresent, listItems, pick } from '../../core/launcher/loose';
import { capacityProviders } from '../../core/launcher/values';
import { referenceName, sameScope } from '../../core/util/arn';
import { equal, type Json } from '../../core/util/json';
import { toApiShape } from '../../iac/model/api-shape';
import type { FileDefinition, ServiceChange } from '../../iac/model/contents';

export interface PerpetualDiff {
  readonly attribute: string;
  readonly says: string;
  readonly fix: string;
  readonly values: Values;
}

/** The definitions that the service's own plan has of a family. */
export type DefinitionsOf = (family: string) => readonly FileDefinition[];

const STRATEGY = 'capacity_provider_strategy';

/** HCL takes one attribute a line. */
function strategyBlock(entry: Json): string[] {
  const names = ['capacity_provider', 'weight', 'base'].filter((name) => pick(entry, name));
  return [`  ${STRATEGY} {`, ...names.map((name) => `    ${name} = ${JSON.stringify(pick(entry, name))}`), '  }'];
}

function removesDefaultStrategy(change: ServiceChange): PerpetualDiff | undefined {
  const { before, after, clusterStrategy } = change;
  const strategy = pick(before, STRATEGY);
  if (strategy === undefined || clusterStrategy === undefined || isPresent(pick(after, STRATEGY))) return undefined;
  if (pick(before, 'launchType') !== undefined || pick(after, 'launchType') !== undefined) return undefined;
  if (!equal(capacityProviders(strategy), capacityProviders(clusterStrategy))) return undefined;

  const advice = `give the service that strategy, or add  lifecycle { ignore_changes = [${STRATEGY}] }`;
  const blocks = isSensitive(strategy, change) ? [] : listItems(strategy).flatMap(strategyBlock);
  return {
    attribute: STRATEGY,
    says: "The plan removes a capacity provider strategy that is the cluster's default, so ECS applies it again.",
    fix: [advice, ...blocks].join('\n'),
    values: [STRATEGY, blocks],
  };
}

function unpinsPlatform({ before, after }: ServiceChange): PerpetualDiff | undefined {
  if (dig(toApiShape(after), 'deploymentController', 'type') !== 'CODE_DEPLOY') return undefined;
  if (pick(before, 'platformVersion') !== '1.4.0' || pick(after, 'platformVersion') !== 'LATEST') return undefined;
  return {
    attribute: 'platformVersion',
    says: 'Under CodeDeploy, ECS stores the platform version LATEST as 1.4.0.',
    fix: 'set the platform version to "1.4.0"',
    values: ['platformVersion'],
  };
}

function dropsRevision({ before, after }: ServiceChange, definitionsOf: DefinitionsOf): PerpetualDiff | undefined {
  const running = serviceReference(before);
  const planned = serviceReference(after);
  if (running?.revision === undefined || planned?.family !== running.family) return undefined;
  if (planned.revision !== undefined) return undefined;
  if (running.scope && planned.scope && !sameScope(running.scope, planned.scope)) return undefined;
  // A definition that the plan replaces has no number yet.
  const definitions = definitionsOf(running.family);
  if (definitions.length === 0 || definitions.some(({ number }) => number !== running.revision)) return undefined;

  const name = referenceName(running);
  return {
    attribute: 'taskDefinition',
    says: `The service names only the family, and ECS stores that as ${name}, which this plan keeps. If a newer revision was registered outside this plan, the service would move to it.`,
    fix: "give the service the definition's ARN, with its revision, in place of the family",
    values: ['taskDefinition', name],
  };
}

export function perpetualDiffs(change: ServiceChange, definitionsOf: DefinitionsOf): PerpetualDiff[] {
  const found = [removesDefaultStrategy(change), unpinsPlatform(change), dropsRevision(change, definitionsOf)];
  return found.filter((update) => update !== undefined);
}
