// Whether a plan updates a service without changing it. When unsure, it changes it.
import { type Diff, type Ignored, ignoredBySetting } from '../../core/definition/diff/diff';
import type { IgnoreReason } from '../../core/definition/schema/field';
import { isSensitive } from '../../core/definition/schema/redact';
import { EMPTY } from '../../core/definition/schema/tree';
import type { NoopPlan, Snapshot } from '../../core/engine/snapshot';
import type { Values } from '../../core/findings/signature';
import { serviceReference } from '../../core/kinds/service/launcher';
import { overlap } from '../../core/launcher/descriptor';
import { diffLauncher, isReordered } from '../../core/launcher/diff';
import { DEFINITION_SETTING, LAUNCHER_FIELDS } from '../../core/launcher/fields';
import { dig, fold, isPresent, listItems, type Path, pick } from '../../core/launcher/loose';
import { capacityProviders } from '../../core/launcher/values';
import type { Comparison } from '../../core/revision/step';
import type { Config } from '../../core/settings/config';
import { referenceName, sameScope } from '../../core/util/arn';
import { asObject, childOf, equal, isObject, type Json } from '../../core/util/json';
import { holdsUnknown, isUnknown } from '../../core/util/unknown';
import { clip } from '../../core/util/words';
import { toApiPath, toApiShape } from '../../iac/model/api-shape';
import type { FileDefinition, ServiceChange } from '../../iac/model/contents';
import type { CheckResult } from './result';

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

function perpetualDiffs(change: ServiceChange, definitionsOf: DefinitionsOf): PerpetualDiff[] {
  const found = [removesDefaultStrategy(change), unpinsPlatform(change), dropsRevision(change, definitionsOf)];
  return found.filter((update) => update !== undefined);
}

const MAX_UNKNOWN_LIST_LENGTH = 300;

/** An attribute as the tool spells it, before and after the update. */
interface Attribute {
  readonly path: Path;
  readonly before: Json | undefined;
  readonly after: Json | undefined;
}

const isEmpty = (value: Json | undefined): boolean => value === '' || !isPresent(value);

/** Terraform wraps each block in a list of one, which its configuration does not show. */
const unwrapped = (value: Json | undefined): Json | undefined =>
  Array.isArray(value) && value.length === 1 && isObject(value[0]) ? value[0] : value;

/** The innermost attributes that the tool has written differently, or does not know yet. */
function touchedAttributes(attribute: Attribute): Attribute[] {
  const { path } = attribute;
  if (equal(attribute.before ?? null, attribute.after ?? null) && !holdsUnknown(attribute.after)) return [];
  const sides = [attribute.before, attribute.after].map(unwrapped);
  const [before, after] = sides;
  let steps: Path = [];
  if (sides.every((side) => isObject(side) || isEmpty(side)) && !sides.every(isEmpty)) {
    steps = Object.keys({ ...asObject(before), ...asObject(after) });
  } else if (Array.isArray(before) && Array.isArray(after) && before.length === after.length && holdsUnknown(after)) {
    steps = [...after.keys()];
  }
  if (steps.length === 0) return [attribute];
  return steps.flatMap((step) =>
    touchedAttributes({ path: [...path, step], before: childOf(before, step), after: childOf(after, step) }),
  );
}

const pathText = ({ path }: Attribute): string =>
  path
    .map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`))
    .join('')
    .slice(1);

/** The setting that the attribute is, or is a part of. Undefined if the table does not model it. */
function settingOf({ path }: Attribute): string | undefined {
  const apiPath = toApiPath(path);
  if (equal([...apiPath], [DEFINITION_SETTING])) return DEFINITION_SETTING;
  const ofService = LAUNCHER_FIELDS.filter(({ from: [part] }) => part === 'task' || part === 'service');
  return ofService.find(({ from: [, ...from] }) => from.length <= apiPath.length && overlap(from, apiPath))?.path;
}

/**
 * Why the attribute's update means nothing, if that is sure. A setting's form may leave parts of an attribute out, so it
 * is not enough that the diff has no change: the diff has to give the reason.
 */
function whyHarmless(attribute: Attribute, diff: Diff): IgnoreReason | undefined {
  const { before, after } = attribute;
  if (isEmpty(before) && isEmpty(after)) return EMPTY;
  const setting = settingOf(attribute);
  const why = diff.ignored.find(({ path }) => path === setting);
  if (!why) return undefined;
  const isSure =
    setting === DEFINITION_SETTING || why.cause === 'default' || (why.cause === 'order' && isReordered(before, after));
  return isSure ? { cause: why.cause, reason: why.reason } : undefined;
}

interface ServiceUpdate {
  readonly ignored: readonly Ignored[];
  /** The attributes that are known only after apply. */
  readonly unknown: readonly Attribute[];
}

/** What the update consists of beside the `perpetual` ones. Undefined if it changes something, or may well do. */
function explainUpdate(
  change: ServiceChange,
  perpetual: readonly PerpetualDiff[],
  config: Config,
): ServiceUpdate | undefined {
  const diff = diffLauncher(change.current, change.launcher, config);
  const setAside = perpetual.map(({ attribute }) => fold(attribute));
  const touched = touchedAttributes({ path: [], before: change.before, after: change.after });
  const ignored: Ignored[] = [];
  const unknown: Attribute[] = [];
  for (const attribute of touched.filter(({ path }) => !setAside.includes(fold(String(path[0]))))) {
    const { before, after } = attribute;
    if (isUnknown(before) || isUnknown(after)) {
      unknown.push(attribute);
      continue;
    }
    const why = whyHarmless(attribute, diff);
    if (!why || ignoredBySetting(diff).length > 0) return undefined;
    const values = isSensitive([before ?? null, after ?? null], change)
      ? ({ hidden: true } as const)
      : { before, after };
    ignored.push({ path: pathText(attribute), ...why, ...values });
  }
  return { ignored, unknown };
}

/** What the replacement of its definition means to a service. */
function effectOfReplacement(change: ServiceChange, comparison: Comparison | undefined): 'change' | 'noop' | 'unknown' {
  if (!comparison || comparison.kind === 'unknown') return 'unknown';
  if (comparison.kind !== 'noop') return 'change';
  // A no-op is none to a service that runs some other revision now.
  const running = serviceReference(change.before);
  const runsReplaced = running?.family === comparison.family && running.revision === comparison.from;
  return runsReplaced ? 'noop' : 'unknown';
}

function cannotTell({ launcher }: ServiceChange, unknown: readonly string[]): Partial<CheckResult> {
  const list = clip(unknown.join(', '), MAX_UNKNOWN_LIST_LENGTH);
  const { resource, file = '' } = launcher;
  return { unjudged: [{ resource, file, reason: `cannot tell whether it changes; known only after apply: ${list}` }] };
}

function followsNoop({ definition }: ServiceChange): ServiceChange['cause'] {
  const address = definition?.resource ?? '';
  return {
    says: `It follows ${address}, which is replaced with no real change, so its tasks restart.`,
    fix: `fix ${address}`,
    values: [address],
  };
}

function joinCauses(cause: ServiceChange['cause'], updates: readonly PerpetualDiff[]): ServiceChange['cause'] {
  const all = cause ? [cause, ...updates] : updates;
  if (all.length === 0) return undefined;
  return {
    says: all.map(({ says }) => says).join(' '),
    fix: all.map(({ fix }) => fix).join('\n'),
    values: all.map(({ values }) => values),
  };
}

function noopSnapshot(change: ServiceChange, ignored: readonly Ignored[]): Snapshot {
  const { launcher, definition, verb, unset, cause, isHcl } = change;
  const { resource, file, scope, reference } = launcher;
  const plan: NoopPlan = {
    address: resource,
    verb,
    diff: { verdict: 'equivalent', changes: [], ignored },
    spell: (_, name) => name,
    isHcl,
    blames: () => true,
    unset,
    cause,
  };
  const family = reference?.family ?? definition?.family;
  return { noopPlan: { about: { id: resource, resource, file, scope, family }, plan } };
}

/** `comparison` is that of the service's definition, if the plan replaces it. */
export function findServiceNoop(
  change: ServiceChange,
  comparison: Comparison | undefined,
  definitionsOf: DefinitionsOf,
  config: Config,
): Partial<CheckResult> {
  const perpetual = perpetualDiffs(change, definitionsOf);
  const update = explainUpdate(change, perpetual, config);
  if (!update) return {};
  const { ignored } = update;
  const unknown = update.unknown.filter((attribute) => settingOf(attribute) !== DEFINITION_SETTING).map(pathText);
  const awaitsDefinition = unknown.length < update.unknown.length;

  let cause = change.cause;
  if (awaitsDefinition) {
    const effect = effectOfReplacement(change, comparison);
    if (effect === 'change') return {};
    if (effect === 'unknown') return cannotTell(change, [...unknown, 'its task definition']);
    cause ??= followsNoop(change);
  }
  if (unknown.length > 0) return cannotTell(change, unknown);
  cause = joinCauses(cause, perpetual);

  // Attributes that are left unset are named only when nothing else explains the update.
  if (ignored.length > 0 || cause) return { snapshots: [noopSnapshot({ ...change, cause, unset: [] }, ignored)] };
  if (change.unset.length > 0) return { snapshots: [noopSnapshot(change, [])] };
  // With no difference in sight, the tool may know of one that the file does not show.
  return {};
}
