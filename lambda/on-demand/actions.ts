import type { Context } from 'aws-lambda';
import type { Status } from '../../core/deployed/answers';
import type { ChangeList } from '../../core/journal/changes';
import { withMutes } from '../../core/settings/policy';
import type { Scope } from '../../core/util/arn';
import { changesWithNames, reportWithNames, withAccountName } from '../../core/findings/account-names';
import type { Report } from '../../core/findings/report';
import type { History } from '../../core/revision/history';
import type { Revision } from '../../core/revision/revision';
import { DEFAULTS } from '../../core/settings/defaults';
import { analyseRevisions } from '../../core/revision/step';
import type { Account } from '../../scan/account';
import { withAccount } from '../../scan/aws/connect';
import { systemClock as clock } from '../../scan/clock';
import { DEFAULT_HISTORY, readHistory, readRevision, requireReference } from '../../scan/lookup';
import { DEFAULT_DEPTH, scanOnce } from '../../scan/scan-once';
import { topicPublisher } from '../notify/topic';
import { accessOf, loadConfig, type WatchConfig } from '../runtime/config';
import { deadlineOf } from '../runtime/deadline';
import { environment } from '../runtime/environment';
import { type Fleet, loadFleet } from '../runtime/fleet';
import { queueScans } from '../runtime/queues';
import { deployedTable } from '../state/deployed-table';
import { loadMutes } from '../state/mute-rows';
import { withinLimit } from './answer-limit';
import { readChanges } from './changes';
import { diagnose } from './doctor/doctor';
import { startMute, endMute, type MuteContext } from './mute';
import type { Payload, PayloadOf } from './payload';
import { matchingScopes, singleScope } from './scopes';
import { readStatus } from './status';
import { sendTestAlert } from './test-alert';

interface Invocation {
  readonly config: WatchConfig;
  readonly fleet: Fleet;
  /** When reading must stop. */
  readonly deadline: number;
}

function readAccount<T>(
  { config, fleet, deadline }: Invocation,
  requested: Partial<Scope>,
  read: (account: Account) => Promise<T>,
): Promise<T> {
  // Half the rate, since the scheduled scan may be reading the same scope.
  const readsPerSecond = (config.settings.readsPerSecond ?? DEFAULTS.readsPerSecond) / 2;
  const access = { ...accessOf(config, deadline), readsPerSecond };
  return withAccount(singleScope(fleet, requested), access, read);
}

async function scan(payload: PayloadOf<'scan'>, invocation: Invocation): Promise<Report> {
  const { config } = invocation;
  const policy = withMutes(config.policy, await loadMutes(deployedTable(), config.settings.allowMuting));
  const depth = payload.depth ?? DEFAULT_DEPTH;
  const report = await readAccount(invocation, payload, (account) => scanOnce(account, policy, depth));
  return withinLimit(reportWithNames(report, invocation.fleet.names));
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

async function changes(payload: PayloadOf<'changes'>, { config, fleet, deadline }: Invocation): Promise<ChangeList> {
  const scopes = matchingScopes(fleet, payload);
  const source = { table: deployedTable(), scopes, settings: config.settings, clock, deadline };
  return changesWithNames(await readChanges(payload, source), fleet.names);
}

async function status(payload: PayloadOf<'status'>, { config, fleet }: Invocation): Promise<Status> {
  const table = deployedTable();
  const mutes = await loadMutes(table, config.settings.allowMuting);
  return readStatus(matchingScopes(fleet, payload), { table, fleet, policy: config.policy, mutes, now: clock.now() });
}

function muteContext({ config, fleet, deadline }: Invocation, context: Context): MuteContext {
  return {
    table: deployedTable(),
    settings: config.settings,
    fleet,
    publish: topicPublisher(environment('ALERT_TOPIC_ARN'), environment('WATCH_NAME')),
    functionArn: context.invokedFunctionArn,
    now: clock.now(),
    deadline,
  };
}

export async function onDemand(payload: Payload, context: Context): Promise<object> {
  const config = loadConfig(context);
  const now = clock.now();
  const deadline = deadlineOf(context, now);
  // It has to work when the table does not.
  if (payload.action === 'doctor') return diagnose(payload, { config, table: deployedTable(), deadline });

  const fleet = await loadFleet(config, deployedTable());
  const invocation = { config, fleet, deadline };
  switch (payload.action) {
    case 'scan':
      return scan(payload, invocation);
    case 'diff':
      return diff(payload, invocation);
    case 'history':
      return history(payload, invocation);
    case 'changes':
      return changes(payload, invocation);
    case 'run': {
      const scopes = matchingScopes(fleet, payload);
      await queueScans(environment('QUEUE_URL'), scopes, context.awsRequestId, now);
      return { schemaVersion: 1, queued: scopes };
    }
    case 'status':
      return status(payload, invocation);
    case 'mute':
      return startMute(payload, muteContext(invocation, context));
    case 'unmute':
      return endMute(payload, muteContext(invocation, context));
    case 'test-alert': {
      const sentTo = await sendTestAlert(withAccountName(singleScope(fleet, payload), fleet.names), now);
      return { schemaVersion: 1, sentTo };
    }
  }
}
