import { GetScheduleCommand, paginateListSchedules, type SchedulerClient } from '@aws-sdk/client-scheduler';
import type { Scope } from '../../core/util/arn';
import { aimsAtEcs, readSchedule } from '../../core/launcher/read';
import type { LauncherSource } from '../account';
import { unlessGone } from '../aws/errors';
import { plain } from '../aws/plain';
import { collect } from '../concurrently';

export const scheduleSource =
  (client: SchedulerClient, scope: Scope): LauncherSource =>
  async () => {
    // Without a group, the listing covers them all. An account may hold millions, so only those for ECS are kept.
    const schedules = await collect(paginateListSchedules({ client, pageSize: 100 }, {}), (page) =>
      page.Schedules?.filter(({ Target }) => aimsAtEcs(Target?.Arn ?? '')),
    );
    return schedules.map(({ Name = '', GroupName, Arn = '' }) => ({
      resources: [Arn],
      async read() {
        const schedule = await unlessGone(client.send(new GetScheduleCommand({ Name, GroupName })));
        const launcher = schedule && readSchedule(plain(schedule), { name: Name, resource: Arn, scope });
        return launcher ? [launcher] : [];
      },
    }));
  };
