import { asText, type JsonObject } from '../../core/util/json';
import type { ResourceType } from '../resources/resource';

const TYPES = new Map<string | undefined, ResourceType>([
  ['aws_ecs_task_definition', { kind: 'definition', provider: 'classic' }],
  ['aws_ecs_service', { kind: 'service', provider: 'classic' }],
  ['aws_pipes_pipe', { kind: 'pipe', provider: 'classic' }],
  ['aws_cloudwatch_event_rule', { kind: 'rule', provider: 'classic' }],
  ['aws_cloudwatch_event_target', { kind: 'target', provider: 'classic' }],
  ['aws_scheduler_schedule', { kind: 'schedule', provider: 'classic' }],
  ['awscc_ecs_task_definition', { kind: 'definition', provider: 'native' }],
  ['awscc_ecs_service', { kind: 'service', provider: 'native' }],
  ['awscc_pipes_pipe', { kind: 'pipe', provider: 'native' }],
]);

/** Data sources share their type names with resources, but only describe what is managed elsewhere. */
export const typeOf = (resource: JsonObject): ResourceType | undefined =>
  resource.mode === 'data' ? undefined : TYPES.get(asText(resource.type));
