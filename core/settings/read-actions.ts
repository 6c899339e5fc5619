/** Every IAM action that a scan calls. All of them only read. */
export const READ_ACTIONS = [
  'ecs:DescribeServices',
  'ecs:DescribeTaskDefinition',
  'ecs:ListClusters',
  'ecs:ListServices',
  'ecs:ListTaskDefinitionFamilies',
  'ecs:ListTaskDefinitions',
  'events:ListEventBuses',
  'events:ListRules',
  'events:ListTargetsByRule',
  'pipes:DescribePipe',
  'pipes:ListPipes',
  'scheduler:GetSchedule',
  'scheduler:ListSchedules',
] as const;

export type ReadAction = (typeof READ_ACTIONS)[number];
