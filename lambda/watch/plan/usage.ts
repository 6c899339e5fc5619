// What runs each family: the launchers that this scan read, and those that it passed over, from the index.
import { coversAllLaunchers, type Survey, usersByFamily } from '../../../aws/inventory/survey';
import { type Affected, affectedBy, type Usage } from '../../../core/launcher/usage';
import { nameInArn } from '../../../core/util/arn';
import { groupBy } from '../../../core/util/collections';
import { launcherIdOfKey } from '../../state/keys';
import type { WatchContext } from '../shared/context';

interface StoredUser {
  readonly family: string;
  readonly user: Affected;
}

function unreadUsers({ state }: WatchContext, { reading }: Survey): StoredUser[] {
  const users: StoredUser[] = [];
  for (const [key, { launcher }] of state.summaries) {
    if (launcher?.family === undefined || reading.resources.has(launcher.address)) continue;
    const [resource = ''] = launcherIdOfKey(key).split('#');
    const name = nameInArn(resource);
    const { kind, family, revision = 'newest' } = launcher;
    users.push({ family, user: { kind, name, resource, revision } });
  }
  return users;
}

export function usageByFamily(context: WatchContext, survey: Survey): (family: string) => Usage {
  const launchers = survey.reading.all.map(({ launcher }) => launcher);
  const read = usersByFamily(launchers, context.state.scope);
  const unread = groupBy(unreadUsers(context, survey), ({ family }) => family);
  const isComplete = survey.knowsOtherLaunchers ?? coversAllLaunchers(survey);
  return (family) => {
    const fromAccount = affectedBy(family, read.get(family) ?? [], context.now);
    const fromIndex = (unread.get(family) ?? []).map(({ user }) => user);
    return { affected: [...fromAccount, ...fromIndex], isComplete };
  };
}
