import type { WatchSettings } from '../settings/settings';

/** A scan that is denied one of these is incomplete. */
const REQUIRED_READ_ACTIONS = [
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

/** These only add to a scan, which is complete without them. Each is made for one rule. */
const OPTIONAL_READS = [{ action: 'ecs:DescribeTasks', rule: 'revision-failing' }] as const;

/** Every IAM action that a scan calls. All of them only read. */
export const READ_ACTIONS = [...REQUIRED_READ_ACTIONS, ...OPTIONAL_READS.map(({ action }) => action)] as const;

/** No call has this name. ECS may ask for it when a describe includes tags, which only routing by tag needs. */
export const TAGS_ACTION = 'ecs:ListTagsForResource';

export type ReadAction = (typeof READ_ACTIONS)[number];

export const isOptionalRead = (action: ReadAction): boolean => OPTIONAL_READS.some((read) => read.action === action);

/** The actions to grant under these settings. A rule that is off is granted no reads. */
export function grantedReadActions({ rules = {} }: WatchSettings): ReadAction[] {
  const wanted = OPTIONAL_READS.filter(({ rule }) => rules[rule] !== 'off');
  return [...REQUIRED_READ_ACTIONS, ...wanted.map(({ action }) => action)];
}

/** What the "organization" setting calls: the first for a whole organisation, and the others for its units. */
export function organizationActions(hasUnits: boolean): string[] {
  if (!hasUnits) return ['organizations:ListAccounts'];
  return ['organizations:ListAccountsForParent', 'organizations:ListOrganizationalUnitsForParent'];
}
