// What a plan or preview leaves open of a launcher, and whether that may hide an ECS task.
import { aimsAtEcs, type ResourceTarget } from '../../core/launcher/descriptor';
import { dig, isPresent, knownText, listItems, pick } from '../../core/launcher/loose';
import type { Json } from '../../core/util/json';
import { awaitsApply, isUnknown } from '../../core/util/unknown';
import { toApiShape } from '../model/api-shape';
import type { Resource } from '../model/resource';

type LauncherResource = Pick<Resource, 'type' | 'values' | 'sourceTypes'>;

/** The services that can be a target, as they start a resource's type in Terraform and in Pulumi. */
const OTHER_TARGET =
  /^aws(cc|-native)?[_:](api_?gateway|appsync|batch|cloudwatch|code(build|pipeline)|events|inspector|kinesis|lambda|logs|redshift|sagemaker|sfn|sns|sqs|stepfunctions|timestream)/;
const ROLE = /^aws(cc|-native)?[_:]iam[_:/]/;
const CHECKED_IN_CONTAINER = ['name', 'cpu', 'memory', 'memoryReservation'];

function mayBeEcs({ arnPath, parameters }: ResourceTarget, { values, sourceTypes }: LauncherResource): boolean {
  if (!isUnknown(parameters)) return isPresent(parameters);
  const arn = knownText(dig(toApiShape(values), ...arnPath));
  if (arn !== undefined) return aimsAtEcs(arn);
  // The tools give one list of references for a whole block, and a target's role is in it.
  const types = (sourceTypes?.(arnPath) ?? []).filter((type) => !ROLE.test(type));
  return types.length === 0 || !types.every((type) => OTHER_TARGET.test(type));
}

function isOverrideUnknown(override: Json | undefined): boolean {
  const containers = listItems(pick(override, 'containerOverrides', 'containerOverride'));
  const ofContainers = containers.flatMap((container) => CHECKED_IN_CONTAINER.map((name) => pick(container, name)));
  return [pick(override, 'cpu'), pick(override, 'memory'), ...ofContainers].some(awaitsApply);
}

function ownTargets({ type, values }: LauncherResource): ResourceTarget[] {
  return type.role === 'launcher' ? (type.descriptor.targets?.(toApiShape(values), type.provider) ?? []) : [];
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
