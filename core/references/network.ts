// The subnets and security groups of a launcher. Between its runs, a job has no network interface that would keep them from being deleted.
import type { ReadAction } from '../kinds/read-actions';
import { malformedAnswer } from '../reads/failure';
import { arnIn } from '../util/arn';
import { chunks } from '../util/collections';
import { asObjects, asTexts, type JsonObject } from '../util/json';
import { FOUND, GONE, type Lookup, ownSetting, type ResourceKind } from './resource';

const MAX_IDS_PER_FILTER = 200;

interface NetworkKind {
  readonly type: 'subnet' | 'security group';
  /** The launcher's setting. */
  readonly path: string;
  readonly pattern: RegExp;
  readonly action: ReadAction;
  readonly filter: string;
  readonly itemsKey: string;
  readonly idKey: string;
}

function networkKind({ type, path, pattern, action, filter, itemsKey, idKey }: NetworkKind): ResourceKind {
  async function idsFound({ read }: Lookup, input: JsonObject, region: string): Promise<string[] | undefined> {
    const answer = await read(action, input, region);
    return answer && asTexts(asObjects(answer[itemsKey]).map((item) => item[idKey]));
  }

  return {
    actions: [action],

    inLauncher(launcher, scope) {
      const ids = asTexts(ownSetting(launcher, path, scope)).filter((id) => pattern.test(id));
      return ids.map((name) => ({
        type,
        id: arnIn(scope, 'ec2', `${type.replace(' ', '-')}/${name}`),
        name,
        region: scope.region,
      }));
    },

    async look(lookup, needed, region) {
      await lookup.each(chunks(needed, MAX_IDS_PER_FILTER), async (batch) => {
        // A filter leaves an unknown id out. Asked for by its id, it is an error, which no spoilt answer can look like.
        const found = await idsFound(
          lookup,
          { Filters: [{ Name: filter, Values: batch.map(({ name }) => name) }] },
          region,
        );
        await lookup.each(batch, async (one) => {
          const own = found?.includes(one.name) ? found : await idsFound(lookup, { [`${idKey}s`]: [one.name] }, region);
          if (own && !own.includes(one.name)) throw malformedAnswer(action);
          lookup.report(one, own ? FOUND : GONE);
        });
      });
    },

    describe: () => ({
      predicate: 'does not exist',
      fix: `give what needs it a ${type} that exists, in the same VPC`,
    }),
  };
}

export const subnetKind = networkKind({
  type: 'subnet',
  path: 'network.subnets',
  pattern: /^subnet-[\w-]{1,64}$/,
  action: 'ec2:DescribeSubnets',
  filter: 'subnet-id',
  itemsKey: 'Subnets',
  idKey: 'SubnetId',
});

export const securityGroupKind = networkKind({
  type: 'security group',
  path: 'network.securityGroups',
  pattern: /^sg-[\w-]{1,64}$/,
  action: 'ec2:DescribeSecurityGroups',
  filter: 'group-id',
  itemsKey: 'SecurityGroups',
  idKey: 'GroupId',
});
