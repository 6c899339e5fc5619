// What the ARN of a Pipe's, rule's or schedule's target says about it.
import type { Json } from '../util/json';
import { isUnknown } from '../util/unknown';
import { isPresent, knownText } from './loose';

/** Scheduler's universal target for ecs:RunTask. Other universal ECS calls run no definition. */
export const isRunTask = (targetArn: string): boolean => /:aws-sdk:ecs:runTask$/i.test(targetArn);

/** Whether a target with this ARN can launch a task. */
export const aimsAtEcs = (targetArn: string): boolean => isRunTask(targetArn) || /^arn:[\w-]+:ecs:/.test(targetArn);

/** awscc plans the ECS parameters of every target as unknown when they are left out, so then the ARN decides. */
export function launchesTasks(ecsParameters: Json | undefined, targetArn: Json | undefined): boolean {
  if (!isUnknown(ecsParameters)) return isPresent(ecsParameters);
  const arn = knownText(targetArn) ?? '';
  const namesService = /^arn:[\w-]+:[\w-]+:/.test(arn);
  return !namesService || aimsAtEcs(arn);
}
