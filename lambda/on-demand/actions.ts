import type { Context } from 'aws-lambda';
import type { Scope } from '../../core/util/arn';
import type { Report } from '../../core/findings/report';
import type { History } from '../../core/revision/history';
import type { Revision } from '../../core/revision/revision';
import { DEFAULTS } from '../../core/settings/settings';
import { analyseRevisions } from '../../core/revision/step';
import type { Account } from '../../scan/account';
import { withAccount } from '../../scan/aws/connect';
import { systemClock as clock } from '../../scan/clock';
import { DEFAULT_HISTORY, readHistory, readRevision, requireReference } from '../../scan/lookup';
import { DEFAULT_DEPTH, scanOnce } from '../../scan/scan-once';
import { loadConfig, type WatchConfig } from '../runtime/config';
import { deadlineOf } from '../runtime/deadline';
import { environment } from '../runtime/environment';
import { queueScans } from '../runtime/queues';
import { deployedTable } from '../state/deployed-table';
import { withinLimit } from './answer-limit';
import { readChanges } from './changes';
import type { Payload, PayloadOf } from './payload';
import { matchingScopes, singleScope } from './scopes';
import { readStatus } from './status';
import { sendTestAlert } from './test-alert';

interface Invocation {
  readonly config: WatchConfig;
  /** When reading must stop. */
  readonly deadline: number;
}

function readAccount<T>(
  { config, deadline }: Invocation,
  requested: Partial<Scope>,
  read: (account: Account) => Promise<T>,
): Promise<T> {
  const { settings, ownAccount, ownRegion } = config;
  // Half the rate, since the scheduled scan may be reading the same scope.
  const readsPerSecond = (settings.readsPerSecond ?? DEFAULTS.readsPerSecond) / 2;
  const access = { ...settings, readsPerSecond, ownAccount, ownRegion, clock, deadline };
  return withAccount(singleScope(config, requested), access, read);
}

async function scan(payload: PayloadOf<'scan'>, invocation: Invocation): Promise<Report> {
  const { policy } = invocation.config;
  const depth = payload.depth ?? DEFAULT_DEPTH;
  const report = await readAccount(invocation, payload, (account) => scanOnce(account, policy, depth));
  return withinLimit(report);
}

async function diff(payload: PayloadOf<'diff'>, invocation: Invocation): Promise<object> {
  function read(name: string): Promise<Revision> {
    const reference = requireReference(name);
    return readAccount(invocation, reference.scope ?? payload, (account) => readRevision(account, reference));
  }
  const before = await read(payload.before);
  const after = await read(payload.after);
  return { schemaVersion: 1, ...analyseRevisions(before, after, invocation.config.policy).diff };
}

function history(payload: PayloadOf<'history'>, invocation: Invocation): Promise<History> {
  const { policy } = invocation.config;
  const { family, scope } = requireReference(payload.family);
  const limit = payload.limit ?? DEFAULT_HISTORY;
  return readAccount(invocation, scope ?? payload, (account) => readHistory(account, family, limit, policy));
}

export async function onDemand(payload: Payload, context: Context): Promise<object> {
  const config = await loadConfig(context);
  const now = clock.now();
  const invocation = { config, deadline: deadlineOf(context, now) };
  switch (payload.action) {
    case 'scan':
      return scan(payload, invocation);
    case 'diff':
      return diff(payload, invocation);
    case 'history':
      return history(payload, invocation);
    case 'changes': {
      const scopes = matchingScopes(config, payload);
      const { deadline } = invocation;
      return readChanges(payload, { table: deployedTable(), scopes, settings: config.settings, clock, deadline });
    }
    case 'run': {
      const scopes = matchingScopes(config, payload);
      await queueScans(environment('QUEUE_URL'), scopes, context.awsRequestId, now);
      return { schemaVersion: 1, queued: scopes };
    }
    case 'status':
      return readStatus(deployedTable(), matchingScopes(config, payload), config.settings, now);
    case 'test-alert': {
      const sentTo = await sendTestAlert(singleScope(config, payload), now);
      return { schemaVersion: 1, sentTo };
    }
  }
}
