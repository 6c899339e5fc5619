// An EventBridge rule. Each of its ECS targets is a launcher.
import {
  declaredAt,
  type DeclaredLauncher,
  type Identity,
  type LauncherDescriptor,
  listOf,
  type ResourceContext,
} from '../../launcher/descriptor';
import type { Launcher } from '../../launcher/launcher';
import { dig, hasAll, isPresent, knownText, type Path, pick } from '../../launcher/loose';
import { parseInput, readOverrides } from '../../launcher/overrides';
import { readRunSettings, referenceAt } from '../../launcher/run-settings';
import { readSettings } from '../../launcher/settings';
import { launchesTasks } from '../../launcher/target-arn';
import { asList, isObject, type Json, type JsonObject } from '../../util/json';
import { UNKNOWN } from '../../util/unknown';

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

export function readRuleTarget(target: Json, rule: Json | undefined, identity: Identity): Launcher | undefined {
  const parameters = pick(target, parametersKey(target));
  if (!launchesTasks(parameters, pick(target, 'arn'))) return undefined;
  const override = parseInput(inputOf(target));
  const source = {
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
    ...readRunSettings(parameters),
    targetId: knownText(pick(target, 'targetId') ?? pick(target, 'id')),
    enabled: pick(rule, 'state') !== 'DISABLED' && pick(rule, 'isEnabled') !== false,
    overrides: readOverrides(override),
    settings: readSettings(source, identity),
  };
}

function readInlineTargets(rule: Json, identity: Identity): DeclaredLauncher[] {
  return asList(pick(rule, 'targets')).flatMap((target, index) => {
    if (!isObject(target)) return [];
    const launcher = readRuleTarget(target, rule, identity);
    return declaredAt(['targets', index, ...definitionPath(target)], launcher);
  });
}

/** In the classic provider each target is a resource, and its rule is the parent. */
function readTargetResource(target: JsonObject, { identity, parent }: ResourceContext): DeclaredLauncher[] {
  // Its `id` is the provider's own, not the target's.
  const launcher = readRuleTarget({ ...target, id: null }, parent, identity);
  return declaredAt(definitionPath(target), launcher);
}

export const ruleDescriptor: LauncherDescriptor = {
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
    return readInlineTargets(properties, context.identity);
  },

  readCliOutput(output, identityOf) {
    const targets = pick(output, 'targets');
    if (Array.isArray(targets) && targets.every((target) => hasAll(target, 'id', 'arn'))) {
      const described = pick(output, 'rule');
      const rule = isObject(described) ? described : output;
      return targets.flatMap((target) => listOf(readRuleTarget(target, rule, identityOf(rule))));
    }
    const isLoneTarget = hasAll(output, 'id', 'ecsParameters');
    return isLoneTarget ? listOf(readRuleTarget(output, undefined, identityOf({}))) : undefined;
  },
};
