// An EventBridge rule. Each of its ECS targets is a launcher.
import { isWhole } from '../../definition/schema/placeholders';
import {
  aimsAtEcs,
  declaredAt,
  type DeclaredLauncher,
  type Identity,
  type LauncherDescriptor,
  launchesTasks,
  listOf,
  type ResourceContext,
  type ResourceTarget,
} from '../../launcher/descriptor';
import { ENABLED_SETTING } from '../../launcher/fields';
import type { Launcher, RuleLauncher } from '../../launcher/launcher';
import { dig, hasAll, isPresent, knownText, listItems, type Path, pick, referenceAt } from '../../launcher/loose';
import { parseInput, readOverrides } from '../../launcher/overrides';
import { readSettings } from '../../launcher/settings';
import { asList, isObject, type Json, type JsonObject } from '../../util/json';
import { isUnknown, UNKNOWN } from '../../util/unknown';

/** The classic provider has its own name for a target's ECS parameters. */
const parametersKey = (target: Json): string => (hasAll(target, 'ecsTarget') ? 'ecsTarget' : 'ecsParameters');
const definitionPath = (target: Json): Path => [parametersKey(target), 'taskDefinitionArn'];

/** A target has one of three kinds of input, so one that is known rules out the others. */
function inputOf(target: Json): Json | undefined {
  const input = pick(target, 'input');
  const template = dig(target, 'inputTransformer', 'inputTemplate');
  const known = knownText(input) ?? knownText(template);
  if (known !== undefined) return known;
  if (hasAll(target, 'inputPath')) return UNKNOWN;
  return input ?? template;
}

function inputPathsOf(target: Json): Json | undefined {
  const paths = pick(target, 'inputPath') ?? dig(target, 'inputTransformer', 'inputPathsMap');
  return isPresent(paths) ? paths : undefined;
}

export function readRuleTarget(target: Json, rule: Json | undefined, identity: Identity): RuleLauncher | undefined {
  const parameters = pick(target, parametersKey(target));
  if (!launchesTasks(parameters, pick(target, 'arn'))) return undefined;
  const override = parseInput(inputOf(target));
  const source = {
    definition: dig(target, ...definitionPath(target)),
    state: pick(rule, 'state'),
    task: parameters,
    override,
    trigger: rule,
    cluster: pick(target, 'arn'),
    role: pick(target, 'roleArn') ?? pick(rule, 'roleArn'),
    inputPaths: inputPathsOf(target),
  };
  return {
    kind: 'rule',
    ...identity,
    reference: referenceAt(target, definitionPath(target)),
    targetId: knownText(pick(target, 'targetId') ?? pick(target, 'id')),
    enabled: pick(rule, 'state') !== 'DISABLED' && pick(rule, 'isEnabled') !== false,
    overrides: readOverrides(override),
    values: readSettings(source, identity.scope),
  };
}

function lacksRole(target: Json, rule: Json | undefined): boolean {
  if (!isWhole(target) || hasAll(target, 'roleArn') || pick(rule, 'roleArn') !== undefined) return false;
  // The role may be on a rule whose name is not known.
  if (rule === undefined && isUnknown(pick(target, 'rule'))) return false;
  return isObject(pick(target, parametersKey(target))) || aimsAtEcs(knownText(pick(target, 'arn')) ?? '');
}

type Purpose = Pick<ResourceContext, 'identity' | 'pending'>;

function readFromFile(target: Json, rule: Json | undefined, { identity, pending }: Purpose): Launcher | undefined {
  const launcher = readRuleTarget(target, rule, identity);
  if (!launcher || !pending || !lacksRole(target, rule)) return launcher;
  return { ...launcher, pending, lacksRole: true };
}

function readInlineTargets(rule: Json, purpose: Purpose): DeclaredLauncher[] {
  return asList(pick(rule, 'targets')).flatMap((target, index) => {
    if (!isObject(target)) return [];
    const launcher = readFromFile(target, rule, purpose);
    return declaredAt(['targets', index, ...definitionPath(target)], launcher);
  });
}

/** In the classic provider each target is a resource, and its rule is the parent. */
function readTargetResource(target: JsonObject, context: ResourceContext): DeclaredLauncher[] {
  // Its `id` is the provider's own, not the target's.
  const launcher = readFromFile({ ...target, id: null }, context.parent, context);
  return declaredAt(definitionPath(target), launcher);
}

function toResourceTarget(target: Json, path: Path): ResourceTarget {
  const inputs = [pick(target, 'input'), dig(target, 'inputTransformer', 'inputTemplate')];
  const input = inputs.find(knownText) ?? inputs.find(isObject) ?? inputs.find(isUnknown);
  const readsEvent = knownText(pick(target, 'inputPath')) !== undefined;
  return {
    arnPath: [...path, 'arn'],
    parameters: pick(target, parametersKey(target)),
    override: readsEvent ? undefined : parseInput(input),
  };
}

/** A target is a resource of its own, or an entry of its rule. */
const inTarget = (...places: string[]): string[] => places.flatMap((place) => [place, `targets.${place}`]);

/** When a target starts, and whether it does, is up to its rule. */
const SETTINGS_OF_RULE = [ENABLED_SETTING, 'schedule', 'eventPattern'];

export const ruleDescriptor: LauncherDescriptor = {
  kind: 'rule',
  noun: 'Rule',
  types: {
    cloudFormation: 'AWS::Events::Rule',
    terraform: { classic: 'aws_cloudwatch_event_target', native: 'awscc_events_rule' },
    pulumi: { classic: 'aws:cloudwatch/eventTarget:EventTarget', native: 'aws-native:events:Rule' },
  },
  parentTypes: { terraform: 'aws_cloudwatch_event_rule', pulumi: 'aws:cloudwatch/eventRule:EventRule' },

  identify(properties) {
    // A target's own `arn` is that of its cluster.
    if (hasAll(properties, 'rule')) return { name: pick(properties, 'rule'), arn: pick(properties, 'roleArn') };
    return { name: pick(properties, 'name'), arn: pick(properties, 'arn') };
  },

  readResource(properties, context) {
    if (context.provider === 'classic') return readTargetResource(properties, context);
    return readInlineTargets(properties, context);
  },

  places: () => ({
    definition: inTarget('ecsTarget.taskDefinitionArn', 'ecsParameters.taskDefinitionArn'),
    state: ['state', 'isEnabled'],
    task: inTarget('ecsTarget', 'ecsParameters'),
    override: inTarget('input', 'inputTransformer.inputTemplate'),
    trigger: [''],
    cluster: inTarget('arn'),
    role: inTarget('roleArn'),
    inputPaths: inTarget('inputPath', 'inputTransformer.inputPathsMap'),
  }),
  targets(properties, provider) {
    if (provider === 'classic') return [toResourceTarget(properties, [])];
    return listItems(pick(properties, 'targets')).map((target, index) => toResourceTarget(target, ['targets', index]));
  },
  hidesWhatItStarts(properties) {
    const targets = pick(properties, 'targets') ?? [properties];
    return !Array.isArray(targets) || targets.some((target) => isUnknown(pick(target, 'targetId', 'id')));
  },
  leavesToAws(path, _actual, target, { provider, parent }) {
    if (provider !== 'classic' || parent) return false;
    return SETTINGS_OF_RULE.includes(path) || (path === 'role' && !hasAll(target, 'roleArn'));
  },
  readCliOutput(output, identityOf) {
    const targets = pick(output, 'targets');
    if (Array.isArray(targets) && targets.every((target) => hasAll(target, 'id', 'arn'))) {
      const described = pick(output, 'rule');
      const rule = isObject(described) ? described : output;
      // Only the input of put-targets has the rule's name beside the targets.
      const purpose = { identity: identityOf(rule), pending: typeof described === 'string' };
      return targets.flatMap((target) => listOf(readFromFile(target, rule, purpose)));
    }
    const isLoneTarget = hasAll(output, 'id', 'ecsParameters');
    return isLoneTarget ? listOf(readRuleTarget(output, undefined, identityOf({}))) : undefined;
  },
};
