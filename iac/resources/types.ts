// Which of Terraform's and Pulumi's resource types are read.
import { LAUNCHER_DESCRIPTORS } from '../../core/kinds';
import type { LauncherDescriptor, Provider } from '../../core/launcher/descriptor';
import { whyKindIsUnread } from './unread-kinds';

export type Tool = 'terraform' | 'pulumi';

export type ResourceType =
  | { readonly role: 'definition' | 'stack'; readonly provider: Provider }
  | { readonly role: 'unread'; readonly provider: Provider; readonly reason: string }
  | { readonly role: 'launcher' | 'parent'; readonly provider: Provider; readonly descriptor: LauncherDescriptor };

const PROVIDERS: readonly Provider[] = ['classic', 'native'];

const DEFINITION_TYPES: Readonly<Record<Tool, Record<Provider, string>>> = {
  terraform: { classic: 'aws_ecs_task_definition', native: 'awscc_ecs_task_definition' },
  pulumi: { classic: 'aws:ecs/taskDefinition:TaskDefinition', native: 'aws-native:ecs:TaskDefinition' },
};

/** Resources that deploy a CloudFormation template. */
const STACK_TYPES: Readonly<Record<Tool, readonly string[]>> = {
  terraform: [
    'aws_cloudformation_stack',
    'aws_cloudformation_stack_set',
    'awscc_cloudformation_stack',
    'awscc_cloudformation_stack_set',
  ],
  pulumi: [
    'aws:cloudformation/stack:Stack',
    'aws:cloudformation/stackSet:StackSet',
    'aws-native:cloudformation:Stack',
    'aws-native:cloudformation:StackSet',
  ],
};

function readTypesOf(tool: Tool): ReadonlyMap<unknown, ResourceType> {
  const types = new Map<string, ResourceType>();
  for (const provider of PROVIDERS) types.set(DEFINITION_TYPES[tool][provider], { role: 'definition', provider });
  for (const descriptor of Object.values(LAUNCHER_DESCRIPTORS)) {
    for (const provider of PROVIDERS) {
      types.set(descriptor.types[tool][provider], { role: 'launcher', provider, descriptor });
    }
    if (descriptor.parentTypes) {
      types.set(descriptor.parentTypes[tool], { role: 'parent', provider: 'classic', descriptor });
    }
  }
  for (const name of STACK_TYPES[tool]) types.set(name, { role: 'stack', provider: 'native' });
  return types;
}

/** Finds a tool's resource type by its name. A type that has nothing to do with ECS gives undefined. */
export function resourceTypesOf(tool: Tool): (name: unknown) => ResourceType | undefined {
  const types = readTypesOf(tool);
  return (name) => {
    const type = types.get(name);
    if (type) return type;
    const reason = whyKindIsUnread(name);
    return reason === undefined ? undefined : { role: 'unread', provider: 'native', reason };
  };
}
