// The watch's ports without HTTP, for the demo and for simulations that run thousands of scans.
import { parseReference } from '../../core/util/arn';
import { asText, type JsonObject } from '../../core/util/json';
import type { Launcher } from '../../core/launcher/launcher';
import { type Identity, readPipe, readService } from '../../core/launcher/read';
import type { Account, LauncherSource } from '../../scan/account';
import type { Clock } from '../../scan/clock';
import type { FakeScope } from './scope';

/** Makes one call. A simulation passes its own, to fail before or after the work is done. */
export type Gate = <T>(action: string, work: () => T) => Promise<T>;

const OPEN: Gate = (_, work) => Promise.resolve(work());

export function memoryAccount(scope: FakeScope, clock: Clock, gate = OPEN, deadline = Infinity): Account {
  const home = { account: scope.account, region: scope.region };
  const source =
    (
      actions: readonly [list: string, describe: string],
      all: Map<string, JsonObject>,
      read: (one: JsonObject, identity: Identity) => Launcher | undefined,
    ): LauncherSource =>
    async () =>
      (await gate(actions[0], () => [...all])).map(([key, listed]) => {
        const identity = {
          name: asText(listed.Name ?? listed.serviceName) ?? '',
          resource: asText(listed.Arn ?? listed.serviceArn) ?? '',
          scope: home,
        };
        const describe = (): Launcher[] => [all.get(key)].flatMap((one) => (one && read(one, identity)) ?? []);
        return { resources: [identity.resource], read: () => gate(actions[1], describe) };
      });
  const none: LauncherSource = () => Promise.resolve([]);
  return {
    scope: home,
    clock,
    deadline,
    signIn: () => gate('sts:AssumeRole', () => undefined),
    definitions: {
      async *listAll() {
        yield await gate('ecs:ListTaskDefinitions', () => ({ arns: scope.list('ACTIVE'), more: false }));
      },
      listFamilies: () => gate('ecs:ListTaskDefinitionFamilies', () => scope.activeFamilies()),
      listNewest: (family, status) =>
        gate('ecs:ListTaskDefinitions', () => ({ arns: scope.list(status, family).toReversed(), more: false })),
      describe: (name) =>
        gate('ecs:DescribeTaskDefinition', () =>
          scope.describe(parseReference(name)?.family ?? '', parseReference(name)?.revision),
        ),
    },
    launchers: {
      pipe: source(['pipes:ListPipes', 'pipes:DescribePipe'], scope.pipes, readPipe),
      service: source(['ecs:ListServices', 'ecs:DescribeServices'], scope.services, readService),
      rule: none,
      schedule: none,
    },
  };
}
