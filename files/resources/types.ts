// Which of Terraform's and Pulumi's resource types are read.
import type { LauncherDescriptor, Provider } from '../../core/launcher/descriptor';
import { LAUNCHER_DESCRIPTORS } from '../../core/launcher/kinds';

export type Tool = 'terraform' | 'pulumi';

export type ResourceType =
  | { readonly role: 'definition'; readonly provider: Provider }
  | { readonly role: 'launcher' | 'parent'; readonly provider: Provider; readonly descriptor: LauncherDescriptor };

const PROVIDERS: readonly Provider[] = ['classic', 'native'];

const DEFINITION_TYPES: Readonly<Record<Tool, Record<Provider, string>>> = {
  terraform: { classic: 'aws_ecs_task_definition', native: 'awscc_ecs_task_definition' },
  pulumi: { classic: 'aws:ecs/taskDefinition:TaskDefinition', native: 'aws-native:ecs:TaskDefinition' },
};

/** A tool's resource types, by their names. */
export function resourceTypesOf(tool: Tool): ReadonlyMap<unknown, ResourceType> {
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
  return types;
}
