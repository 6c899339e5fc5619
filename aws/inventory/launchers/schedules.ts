import { readSchedule } from '../../../core/kinds/schedule/launcher';
import { aimsAtEcs } from '../../../core/launcher/target-arn';
import { asObject, asText } from '../../../core/util/json';
import { type ListRequest, PAGE_SIZE, readPage, readResource } from '../../client/answers';
import { type LauncherSource, pathOf, versionOf } from './source';

/** Without a group, the listing covers them all. */
const LISTING: ListRequest = {
  action: 'scheduler:ListSchedules',
  input: { MaxResults: PAGE_SIZE },
  itemsKey: 'Schedules',
  tokenKey: 'NextToken',
};

export const scheduleSource: LauncherSource = {
  batchSize: 1,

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
