import { ECSClient } from '@aws-sdk/client-ecs';
import { EventBridgeClient } from '@aws-sdk/client-eventbridge';
import { PipesClient } from '@aws-sdk/client-pipes';
import { SchedulerClient } from '@aws-sdk/client-scheduler';
import type { Scope } from '../../core/util/arn';
import { DEFAULTS, type WatchSettings } from '../../core/settings/settings';
import type { Account } from '../account';
import type { Clock } from '../clock';
import { pipeSource } from '../launchers/pipes';
import { ruleSource } from '../launchers/rules';
import { scheduleSource } from '../launchers/schedules';
import { serviceSource } from '../launchers/services';
import { memberCredentials } from './credentials';
import { definitionApi } from './definitions';
import { pace, type ReadCounts, TIMEOUTS } from './paced';
import { Pacer } from './pacer';

export interface Access extends Pick<WatchSettings, 'readsPerSecond' | 'memberRoleName'> {
  /** The account of the credentials at hand. Any other is read through the member role. */
  readonly ownAccount: string;
  readonly profile?: string;
  readonly clock: Clock;
  readonly deadline?: number;
}

export interface Connection extends Account {
  readonly tally: Readonly<ReadCounts>;
  close(): void;
}

function connect(scope: Scope, access: Access): Connection {
  const {
    ownAccount,
    profile,
    clock,
    deadline = Infinity,
    readsPerSecond = DEFAULTS.readsPerSecond,
    memberRoleName = DEFAULTS.memberRoleName,
  } = access;
  const credentials =
    scope.account === ownAccount ? undefined : memberCredentials(scope, memberRoleName, clock, profile);
  const config = { region: scope.region, profile, credentials, maxAttempts: 6, requestHandler: TIMEOUTS };
  const tally: ReadCounts = { reads: 0, throttled: 0 };

  // AWS has a bucket for each of these, so each gets a client and a pace of its own. EventBridge and Scheduler allow
  // 50 reads a second where ECS allows 20.
  const clients = {
    definitions: new ECSClient(config),
    services: new ECSClient(config),
    pipes: new PipesClient(config),
    events: new EventBridgeClient(config),
    scheduler: new SchedulerClient(config),
  };
  const pacer = (factor = 1): Pacer => new Pacer(readsPerSecond * factor, clock, deadline);
  pace(clients.definitions.middlewareStack, 'ecs', pacer(), tally);
  pace(clients.services.middlewareStack, 'ecs', pacer(), tally);
  pace(clients.pipes.middlewareStack, 'pipes', pacer(), tally);
  pace(clients.events.middlewareStack, 'events', pacer(2), tally);
  pace(clients.scheduler.middlewareStack, 'scheduler', pacer(2), tally);

  return {
    scope,
    clock,
    deadline,
    tally,
    async signIn() {
      await credentials?.();
    },
    definitions: definitionApi(clients.definitions),
    launchers: {
      pipe: pipeSource(clients.pipes, scope),
      rule: ruleSource(clients.events, scope),
      schedule: scheduleSource(clients.scheduler, scope),
      service: serviceSource(clients.services, scope),
    },
    close: () => Object.values(clients).forEach((client) => client.destroy()),
  };
}

/** Connects, works, and closes the connection's sockets. */
export async function withAccount<T>(
  scope: Scope,
  access: Access,
  work: (account: Connection) => Promise<T>,
): Promise<T> {
  const account = connect(scope, access);
  try {
    return await work(account);
  } finally {
    account.close();
  }
}
