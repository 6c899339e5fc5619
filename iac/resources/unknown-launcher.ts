// What a plan or preview leaves open of a launcher, and whether that may hide an ECS task.
import { pipeDescriptor } from '../../core/kinds/pipe/launcher';
import { ruleDescriptor } from '../../core/kinds/rule/launcher';
import { scheduleDescriptor } from '../../core/kinds/schedule/launcher';
import type { LauncherDescriptor, Provider } from '../../core/launcher/descriptor';
import { dig, isPresent, knownText, listItems, type Path, pick } from '../../core/launcher/loose';
import { parseInput } from '../../core/launcher/overrides';
import { aimsAtEcs, isRunTask } from '../../core/launcher/target-arn';
import { isObject, type Json, type JsonObject } from '../../core/util/json';
import { isUnknown, UNKNOWN } from '../../core/util/unknown';
import type { Resource } from '../model/resource';

type LauncherResource = Pick<Resource, 'type' | 'values' | 'sourceTypes'>;

/** One target of a Pipe, rule or schedule. */
interface Target {
  readonly arnPath: Path;
  /** What it passes to ECS. */
  readonly parameters: Json | undefined;
  readonly override: Json | undefined;
}

/** The services that can be a target, as they start a resource's type in Terraform and in Pulumi. */
const OTHER_TARGET =
  /^aws(cc|-native)?[_:](api_?gateway|appsync|batch|cloudwatch|code(build|pipeline)|events|inspector|kinesis|lambda|logs|redshift|sagemaker|sfn|sns|sqs|stepfunctions|timestream)/;
const ROLE = /^aws(cc|-native)?[_:]iam[_:/]/;
const JUDGED_IN_CONTAINER = ['name', 'cpu', 'memory', 'memoryReservation'];

function pipeTarget(pipe: JsonObject): Target {
  const parameters = dig(pipe, 'targetParameters', 'ecsTaskParameters');
  return { arnPath: ['target'], parameters, override: pick(parameters, 'overrides') };
}

function scheduleTarget(schedule: JsonObject): Target {
  const arnPath = ['target', 'arn'];
  const input = parseInput(dig(schedule, 'target', 'input'));
  if (isRunTask(knownText(dig(schedule, ...arnPath)) ?? '')) {
    return { arnPath, parameters: input, override: pick(input, 'overrides') };
  }
  return { arnPath, parameters: dig(schedule, 'target', 'ecsParameters'), override: input };
}

function ruleTarget(target: Json, path: Path): Target {
  // A target has one kind of input, so one that is known rules out the others.
  const inputs = [pick(target, 'input'), dig(target, 'inputTransformer', 'inputTemplate')];
  const input = inputs.find(knownText) ?? inputs.find(isObject) ?? inputs.find(isUnknown);
  const readsEvent = knownText(pick(target, 'inputPath')) !== undefined;
  return {
    arnPath: [...path, 'arn'],
    parameters: pick(target, 'ecsTarget', 'ecsParameters'),
    override: readsEvent ? undefined : parseInput(input),
  };
}

function targetsOf(descriptor: LauncherDescriptor, provider: Provider, values: JsonObject): Target[] {
  if (descriptor === pipeDescriptor) return [pipeTarget(values)];
  if (descriptor === scheduleDescriptor) return [scheduleTarget(values)];
  if (descriptor !== ruleDescriptor) return [];
  if (provider === 'classic') return [ruleTarget(values, [])];
  return listItems(pick(values, 'targets')).map((target, index) => ruleTarget(target, ['targets', index]));
}

function mayBeEcs({ arnPath, parameters }: Target, { values, sourceTypes }: LauncherResource): boolean {
  if (!isUnknown(parameters)) return isPresent(parameters);
  const arn = knownText(dig(values, ...arnPath));
  if (arn !== undefined) return aimsAtEcs(arn);
  // The tools give one list of references for a whole block, and a target's role is in it.
  const types = (sourceTypes?.(arnPath) ?? []).filter((type) => !ROLE.test(type));
  return types.length === 0 || !types.every((type) => OTHER_TARGET.test(type));
}

/** A template's `<variable>`, and an input that is not JSON, are unknown in another way. */
const awaitsApply = (value: Json | undefined): boolean => value === UNKNOWN;

function isOverrideUnknown(override: Json | undefined): boolean {
  const containers = listItems(pick(override, 'containerOverrides', 'containerOverride'));
  const ofContainers = containers.flatMap((container) => JUDGED_IN_CONTAINER.map((name) => pick(container, name)));
  return [pick(override, 'cpu'), pick(override, 'memory'), ...ofContainers].some(awaitsApply);
}

function ownTargets({ type, values }: LauncherResource): Target[] {
  return type.role === 'launcher' ? targetsOf(type.descriptor, type.provider, values) : [];
}

/** Whether every target of a Pipe, rule or schedule is plainly something other than ECS. */
export function targetsOtherService(resource: LauncherResource): boolean {
  const targets = ownTargets(resource);
  return targets.length > 0 && !targets.some((target) => mayBeEcs(target, resource));
}

/** Why a Pipe, rule or schedule that may launch a task cannot be judged in full. */
export function whyTargetIsUnknown(resource: LauncherResource): string | undefined {
  const targets = ownTargets(resource).filter((target) => mayBeEcs(target, resource));
  if (targets.some(({ parameters }) => awaitsApply(parameters))) {
    return "it may launch an ECS task, and its target's parameters are known only after apply";
  }
  if (targets.some(({ override }) => isOverrideUnknown(override))) {
    return 'its task overrides are known only after apply';
  }
  return undefined;
}
