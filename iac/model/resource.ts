// A resource of Terraform or Pulumi, which wraps Terraform's provider and shares its quirks.
import type { NoopPlan } from '../../core/engine/snapshot';
import type { Unjudged } from '../../core/findings/report';
import { LAUNCHER_DESCRIPTORS } from '../../core/kinds';
import type { LauncherDescriptor, Provider } from '../../core/launcher/descriptor';
import type { Path } from '../../core/launcher/loose';
import { type Json, type JsonObject, leaves, tryParse } from '../../core/util/json';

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
  for (const descriptor of LAUNCHER_DESCRIPTORS) {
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

/** A kind's type in CloudFormation, then in Terraform's providers, then in Pulumi's. */
const UNREAD_KINDS: readonly { readonly types: readonly string[]; readonly reason: string }[] = [
  {
    types: [
      'AWS::ECS::ExpressGatewayService',
      'aws_ecs_express_gateway_service',
      'awscc_ecs_express_gateway_service',
      'aws:ecs/expressGatewayService:ExpressGatewayService',
      'aws-native:ecs:ExpressGatewayService',
    ],
    reason: 'Express Mode services are not read from files; drift-watch scan reads them once they are deployed',
  },
  {
    types: [
      'AWS::ECS::TaskSet',
      'aws_ecs_task_set',
      'awscc_ecs_task_set',
      'aws:ecs/taskSet:TaskSet',
      'aws-native:ecs:TaskSet',
    ],
    reason: 'task sets are not read from files; drift-watch scan reads them once they are deployed',
  },
  {
    types: ['AWS::ECS::Daemon', 'aws_ecs_daemon', 'awscc_ecs_daemon', 'aws:ecs/daemon:Daemon', 'aws-native:ecs:Daemon'],
    reason: 'managed daemons are not read',
  },
  {
    types: [
      'AWS::ECS::DaemonTaskDefinition',
      'aws_ecs_daemon_task_definition',
      'awscc_ecs_daemon_task_definition',
      'aws:ecs/daemonTaskDefinition:DaemonTaskDefinition',
      'aws-native:ecs:DaemonTaskDefinition',
    ],
    reason: 'daemon task definitions are not supported, so no rule was applied',
  },
];

/** Undefined for a type that is read, or that has nothing to do with ECS. */
export function whyKindIsUnread(type: unknown): string | undefined {
  return UNREAD_KINDS.find(({ types }) => types.some((known) => known === type))?.reason;
}

/** Whether a resource is unjudged because it is one of these, and so is sure to be of ECS. */
export const isOfUnreadKind = ({ reason }: Unjudged): boolean => UNREAD_KINDS.some((kind) => kind.reason === reason);

export type Action = 'keep' | 'create' | 'update' | 'replace';

/** A resource as it is in a state, or as it will be after a plan. */
export interface Resource {
  readonly type: ResourceType;
  readonly address: string;
  readonly values: JsonObject;
  /** What the program gave, where `values` are what AWS made of it. Only Pulumi keeps both. */
  readonly inputs?: JsonObject;
  /** A definition's containers as Terraform source has them. The provider drops the keys that it does not know. */
  readonly writtenContainers?: Json;
  readonly sensitive: ReadonlySet<string>;
  /** A state's `values` with an unknown value at each sensitive place. Such a place may be empty, or change in AWS. */
  readonly masked?: JsonObject;
  /** What the tool means to do to it. A state has no actions. */
  readonly action?: Action;
  readonly before?: JsonObject;
  /** What AWS holds now, where `before` is what the program gave. Only Pulumi keeps both. */
  readonly stored?: JsonObject;
  /** What the tool had recorded, if its refresh found `before` to be something else. */
  readonly recorded?: JsonObject;
  /** The default capacity provider strategy of a service's cluster, if the plan shows it. */
  readonly clusterStrategy?: Json;
  /** The top-level attributes that force its replacement. Empty if the tool does not say. */
  readonly forcedBy?: readonly string[];
  /** Top-level attributes that are planned as unknown only because the configuration leaves them out. */
  readonly unset?: readonly string[];
  /** Whether a top-level attribute's planned value may come from the state, and not from the configuration. */
  readonly mayBeRetained?: (attribute: string) => boolean;
  readonly cause?: NoopPlan['cause'];
  /** The addresses of the resources that the task definition named at this path is taken from. */
  readonly definitionSources?: (path: Path) => readonly string[];
  /** The same for one unknown text among its values. Only Terraform source can tell. */
  readonly sourcesOfText?: (text: string) => readonly string[];
  /** The types of the resources that the value at this path is taken from. `""` is one that the file does not show. */
  readonly sourceTypes?: (path: Path) => readonly string[];
  /** How to show more of what is known only after apply, as the end of a sentence. */
  readonly advice?: string;
}

/** The scalars of a sensitive value. A string of JSON is sensitive in each of its parts. */
export function sensitiveParts(value: Json | undefined): string[] {
  return leaves(value).flatMap((text) => {
    const looksLikeJson = /^\s*[[{]/.test(text);
    return looksLikeJson ? [text, ...leaves(tryParse(text))] : [text];
  });
}

/** What Terraform or Pulumi believes to be deployed. */
export interface State {
  readonly file: string;
  readonly tool: Tool;
  readonly resources: readonly Resource[];
}
