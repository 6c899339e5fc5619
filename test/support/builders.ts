// Small resources for scenarios, with a planted secret in every place that holds free text.
import type { JsonObject } from '../../core/util/json';

export const SECRET = 'planted-hunter2';

export function definition(container: JsonObject = {}, task: JsonObject = {}): JsonObject {
  const app = {
    name: 'app',
    image: 'example/app:1.0.0',
    cpu: 1024,
    memory: 2048,
    environment: [
      { name: 'DB_PASSWORD', value: SECRET },
      { name: 'LOG_LEVEL', value: 'info' },
    ],
    command: ['serve', `--key=${SECRET}`],
    dockerLabels: { key: SECRET },
    logConfiguration: { logDriver: 'splunk', options: { 'splunk-token': SECRET } },
    portMappings: [{ containerPort: 80 }],
  };
  return {
    networkMode: 'awsvpc',
    requiresCompatibilities: ['FARGATE'],
    cpu: '1024',
    memory: '4096',
    containerDefinitions: [{ ...app, ...container }],
    ...task,
  };
}

/** Container settings that differ from `definition()` in writing only. */
export const NOISE: JsonObject = {
  essential: true,
  mountPoints: [],
  environment: [
    { name: 'LOG_LEVEL', value: 'info' },
    { name: 'DB_PASSWORD', value: SECRET },
  ],
  portMappings: [{ containerPort: 80, hostPort: 80, protocol: 'tcp' }],
};

export const ZEROS = { Cpu: 0, Memory: 0, MemoryReservation: 0 };
export const SIZES = { Cpu: 1024, Memory: 2048, MemoryReservation: 0 };

const NETWORK = { awsvpcConfiguration: { Subnets: ['subnet-1'] } };

/** What DescribePipe gives, apart from the name and the ARNs that the stand-in adds. */
export function pipe(taskDefinition: string, sizes: JsonObject = {}, rest: JsonObject = {}): JsonObject {
  const Overrides = { ContainerOverrides: [{ Name: 'app', Environment: [{ name: 'KEY', value: SECRET }], ...sizes }] };
  const EcsTaskParameters = {
    TaskDefinitionArn: taskDefinition,
    LaunchType: 'FARGATE',
    NetworkConfiguration: NETWORK,
    Overrides,
  };
  return { DesiredState: 'RUNNING', CurrentState: 'RUNNING', TargetParameters: { EcsTaskParameters }, ...rest };
}

export const ecsTarget = (taskDefinition: string, rest: JsonObject = {}): JsonObject => ({
  Id: 'task',
  Arn: 'arn:aws:ecs:us-east-1:111122223333:cluster/main',
  EcsParameters: { TaskDefinitionArn: taskDefinition, LaunchType: 'FARGATE', NetworkConfiguration: NETWORK },
  ...rest,
});

export const times = <T>(count: number, make: (index: number) => T): T[] =>
  Array.from({ length: count }, (_, index) => make(index));

/** The input of a rule or schedule that overrides the container's memory. */
export const memoryInput = (memory: number): string =>
  JSON.stringify({ containerOverrides: [{ name: 'app', memory }] });

/** A Step Functions state that runs a task, with one container override. `request` is laid over its parameters. */
export function runTaskState(TaskDefinition: string, override: JsonObject = {}, request: JsonObject = {}): JsonObject {
  const Parameters = {
    Cluster: 'main',
    TaskDefinition,
    LaunchType: 'FARGATE',
    NetworkConfiguration: { AwsvpcConfiguration: { Subnets: ['subnet-1'] } },
    Overrides: { ContainerOverrides: [{ Name: 'app', ...override }] },
    ...request,
  };
  return { Type: 'Task', Resource: 'arn:aws:states:::ecs:runTask.sync', Parameters, End: true };
}

/** A state machine's definition, or a branch of one. */
export const workflow = (States: JsonObject): JsonObject => ({ StartAt: Object.keys(States)[0], States });
