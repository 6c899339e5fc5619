/** A scan that is denied one of these is incomplete. */
export const REQUIRED_READ_ACTIONS = [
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
  'states:DescribeStateMachine',
  'states:ListStateMachines',
] as const;

/** Those of the rules' needs. They only add to a scan, which is complete without them. */
const OPTIONAL_READ_ACTIONS = ['ecs:DescribeTasks'] as const;

/** Every IAM action that a scan calls. All of them only read. */
export const READ_ACTIONS = [...REQUIRED_READ_ACTIONS, ...OPTIONAL_READ_ACTIONS] as const;

export const isOptionalRead = (action: ReadAction): boolean => OPTIONAL_READ_ACTIONS.some((one) => one === action);

/** No call has this name. ECS may ask for it when a describe includes tags, which only routing by tag needs. */
export const TAGS_ACTION = 'ecs:ListTagsForResource';

export type ReadAction = (typeof READ_ACTIONS)[number];

/** What the "organization" setting calls: the first for a whole organisation, and the others for its units. */
export function organizationActions(hasUnits: boolean): string[] {
  if (!hasUnits) return ['organizations:ListAccounts'];
  return ['organizations:ListAccountsForParent', 'organizations:ListOrganizationalUnitsForParent'];
}
