// Resources that run or hold ECS tasks, and that no rule reads. Each is named as unjudged, so that it does not look clean.
import type { Unjudged } from '../../core/findings/report';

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
