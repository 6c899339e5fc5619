// EventBridge Scheduler's schedules: how they are addressed, read and heard of.
import { aimsAtEcs } from '../../launcher/descriptor';
import { type ListRequest, PAGE_SIZE, readPage, readResource } from '../../reads/reader';
import { asObject, asText } from '../../util/json';
import { callRule, ecsArns, EVENTBRIDGE_NAME, matching, REQUEST, RESPONSE, withoutArn } from '../shared/event-rule';
import {
  type Addressing,
  addressOf,
  createsOrUpdates,
  type Kind,
  type LauncherEvent,
  type LauncherSource,
  namedAfter,
  oneListing,
  pathOf,
  versionOf,
} from '../shared/kind';
import { readSchedule, scheduleDescriptor } from './launcher';

const ACTIONS = ['scheduler:GetSchedule', 'scheduler:ListSchedules'] as const;
type Action = (typeof ACTIONS)[number];

const addressing: Addressing = {
  service: 'scheduler',
  prefix: 'schedule/',
  pathFrom: (nameIn) => [nameIn('groupName', 'default'), nameIn('name')],
  arnAttributes: ['arn'],
  isWhole: () => true,
  consolePages: [[/^schedule\/([\w.-]+)\/([\w.-]+)$/, 'scheduler/home?region={region}#schedules/$1/$2']],
};

/** Without a group, the listing covers them all. */
const LISTING: ListRequest<Action> = {
  action: 'scheduler:ListSchedules',
  input: { MaxResults: PAGE_SIZE },
  itemsKey: 'Schedules',
  tokenKey: 'NextToken',
};

const source: LauncherSource<Action> = {
  batchSize: 1,
  isMissingFrom: () => false,
  listParents: oneListing,

  async list(aws, _, token) {
    const page = await readPage(aws, LISTING, token);
    const schedules = page.items.map(asObject).filter(({ Target }) => aimsAtEcs(asText(asObject(Target).Arn) ?? ''));
    const items = schedules.map((listed) => ({
      address: asText(listed.Arn) ?? '',
      version: versionOf(listed.LastModificationDate, { State: listed.State }, aws.clock.now()),
      listed,
    }));
    return { items, token: page.token };
  },

  async read(aws, [resource]) {
    const address = resource?.address ?? '';
    const [group, nameFromArn = ''] = pathOf(address);
    const name = asText(resource?.listed?.Name) ?? nameFromArn;
    const GroupName = asText(resource?.listed?.GroupName) ?? group;
    const schedule = await readResource(aws, 'scheduler:GetSchedule', { Name: name, GroupName }, 'Target');
    const launcher = schedule && readSchedule(schedule, { name, resource: address, scope: aws.scope });
    return launcher ? [{ address, launcher }] : [];
  },
};

const RUN_TASK = { suffix: { 'equals-ignore-case': ':aws-sdk:ecs:runTask' } };

const apiCalls: LauncherEvent = {
  rule: callRule({
    name: 'Schedules',
    description: 'a schedule was aimed at ECS, or was deleted',
    service: 'scheduler',
    calls: ['CreateSchedule', 'UpdateSchedule', 'DeleteSchedule'],
    only: { calls: ['CreateSchedule', 'UpdateSchedule'], requests: [{ target: { arn: [...ecsArns(), RUN_TASK] } }] },
    paths: { arn: `${RESPONSE}.scheduleArn`, group: `${REQUEST}.groupName`, name: `${REQUEST}.name` },
  }),
  mayBeNew: createsOrUpdates,
  addressIn(scope, fields) {
    const answered = withoutArn(fields.arn, scope, 'scheduler', 'schedule/')?.split('/');
    const path = answered ?? [fields.group ?? 'default', fields.name];
    const names = path.map((name) => matching(name, EVENTBRIDGE_NAME));
    return names.length === 2 ? addressOf(addressing, scope, names) : undefined;
  },
};

export const scheduleKind: Kind<Action> = {
  plural: 'schedules',
  descriptor: scheduleDescriptor,
  actions: ACTIONS,
  encryptionContextKeys: ['aws:scheduler:schedule:arn'],
  address: addressing,
  source,
  events: [apiCalls],
  tasks: namedAfter('chronos-schedule'),
};
