// The resources of a plan, preview or state that the rules cannot be applied to, each with the reason.
import type { Unjudged } from '../../core/findings/report';
import { knownText, pick } from '../../core/launcher/loose';
import type { JsonObject } from '../../core/util/json';
import type { Resource } from '../model/resource';
import { whyTargetIsUnknown } from './unknown-launcher';

/** What runs ECS tasks in a template, or may bring in something that does. */
const SIGN_OF_ECS =
  /AWS::ECS::|Ecs(Task)?Parameters|ecs:runTask|AWS::CloudFormation::Stack|AWS::Serverless::(Application|StateMachine)|AWS::Include|DefinitionS3Location/;

function whyStackIsUnread(stack: JsonObject): string | undefined {
  const written = pick(stack, 'templateBody');
  const template = typeof written === 'object' ? JSON.stringify(written) : knownText(written);
  if (template === undefined) {
    return 'it is a CloudFormation stack whose template the file does not show; check that template too';
  }
  if (!SIGN_OF_ECS.test(template)) return undefined;
  return 'it is a CloudFormation stack, and embedded templates are not read; check that template separately';
}

function withAdvice(reason: string | undefined, { advice }: Resource): string | undefined {
  if (advice === undefined || !reason?.endsWith('known only after apply')) return reason;
  return `${reason}; ${advice}`;
}

function whyUnjudged(resource: Resource): string | undefined {
  const { type, values } = resource;
  if (type.role === 'unread') return type.reason;
  if (type.role === 'stack') return whyStackIsUnread(values);
  if (type.role !== 'launcher') return undefined;
  return withAdvice(type.descriptor.whyUnread?.(values) ?? whyTargetIsUnknown(resource), resource);
}

export function unjudgedIn(resources: readonly Resource[], file: string): Unjudged[] {
  return resources.flatMap((resource) => {
    const reason = whyUnjudged(resource);
    return reason === undefined ? [] : [{ resource: resource.address, file, reason }];
  });
}
