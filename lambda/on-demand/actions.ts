// Answers each payload of the on-demand function.
import type { Context } from 'aws-lambda';
import { withClient } from '../../aws/client/connect';
import type { ScopeClient } from '../../aws/client/scope-client';
import { systemClock as clock } from '../../aws/client/timing';
import { DEFAULT_HISTORY, readHistory, readRevision, requireReference } from '../../commands/history';
import { DEFAULT_DEPTH, scanOnce } from '../../commands/scan';
import type { Status } from '../../core/contract/answers';
import type { Report } from '../../core/findings/report';
import type { ChangeList } from '../../core/journal/changes';
import type { History } from '../../core/journal/history';
import type { Revision } from '../../core/revision/revision';
import { diffRevisions } from '../../core/revision/step';
import { withMutes } from '../../core/settings/config';
import { changesWithNames, reportWithNames, withAccountName } from '../../core/settings/scopes';
import { DEFAULTS } from '../../core/settings/values';
import type { Scope } from '../../core/util/arn';
import { largestFit } from '../../core/util/collections';
import { UserError } from '../../core/util/errors';
import { byteSize } from '../../core/util/json';
import { makeAlert } from '../notify/alert/pack';
import { send } from '../notify/alert/send';
import { topicPublisher } from '../notify/topic';
import { deadlineOf, environment } from '../runtime/environment';
import { queueScans } from '../runtime/queues';
import { accessOf, loadSetup, type Setup } from '../runtime/setup';
import { deployedTable } from '../state/dynamo-table';
import { type Fleet, loadFleet } from '../state/fleet';
import { loadMutes } from '../state/mute-rows';
import { readChanges } from './changes';
import { diagnose } from './doctor/doctor';
import { endMute, type MuteContext, startMute } from './mute';
import { matchingScopes, type Payload, type PayloadOf, singleScope } from './shared/payload';
import { readStatus } from './shared/status';

/** Lambda's limit is 6 MB. */
const MAX_ANSWER_BYTES = 5_800_000;
const CUT_NOTE = "The report was cut to fit Lambda's answer. Run drift-watch scan for all of it.";

/** Keeps `count` entries: the findings, which come worst first, and then the comparisons. */
function keepFirst(report: Report, count: number): Report {
  const findings = report.findings.slice(0, count);
  const comparisons = report.comparisons.slice(0, count - findings.length);
  return { ...report, complete: false, comparisons, findings, notes: [...report.notes, CUT_NOTE] };
}

/** Gives up comparisons first, and then the mildest findings. */
export function withinLimit(report: Report, maxBytes = MAX_ANSWER_BYTES): Report {
  const entryCount = report.findings.length + report.comparisons.length;
  if (entryCount === 0 || byteSize(report) <= maxBytes) return report;
  const fits = (count: number): boolean => byteSize(keepFirst(report, count)) <= maxBytes;
  return keepFirst(report, largestFit(entryCount, fits));
}

/** Sends a test alert to both topics, and gives their ARNs. */
async function sendTestAlert(scope: Scope, now: number): Promise<string[]> {
  const topics = [environment('ALERT_TOPIC_ARN'), environment('ALARM_TOPIC_ARN')];
  const alert = makeAlert('test', scope, [], now);
  const failures: string[] = [];
  for (const topic of topics) {
    const problem = await send(topicPublisher(topic, environment('WATCH_NAME')), alert);
    if (problem !== undefined) failures.push(`${topic}: ${problem}`);
  }
  if (failures.length > 0) throw new UserError(`The test alert was not sent to ${failures.join('; ')}.`);
  return topics;
}

interface Invocation {
  readonly setup: Setup;
  readonly fleet: Fleet;
  /** When reading must stop. */
  readonly deadline: number;
}

function readScope<T>(
  { setup, fleet, deadline }: Invocation,
  requested: Partial<Scope>,
  read: (aws: ScopeClient) => Promise<T>,
): Promise<T> {
  // Half the rate, since the scheduled scan may be reading the same scope.
  const readsPerSecond = (setup.settings.readsPerSecond ?? DEFAULTS.readsPerSecond) / 2;
  const access = { ...accessOf(setup, deadline), readsPerSecond };
  return withClient(singleScope(fleet, requested), access, read);
}

async function scan(payload: PayloadOf<'scan'>, invocation: Invocation): Promise<Report> {
  const { setup } = invocation;
  const config = withMutes(setup.config, await loadMutes(deployedTable(), setup.settings.allowMuting));
  const depth = payload.depth ?? DEFAULT_DEPTH;
  const report = await readScope(invocation, payload, (aws) => scanOnce(aws, config, depth));
  return withinLimit(reportWithNames(report, invocation.fleet.names));
}

async function diff(payload: PayloadOf<'diff'>, invocation: Invocation): Promise<object> {
  function read(name: string): Promise<Revision> {
    const reference = requireReference(name);
    return readScope(invocation, reference.scope ?? payload, (aws) => readRevision(aws, reference));
  }
  const before = await read(payload.before);
  const after = await read(payload.after);
  return { schemaVersion: 1, ...diffRevisions(before, after, invocation.setup.config).diff };
}

function history(payload: PayloadOf<'history'>, invocation: Invocation): Promise<History> {
  const { config } = invocation.setup;
  const { family, scope } = requireReference(payload.family);
  const limit = payload.limit ?? DEFAULT_HISTORY;
  return readScope(invocation, scope ?? payload, (aws) => readHistory(aws, family, limit, config));
}

async function changes(payload: PayloadOf<'changes'>, { setup, fleet, deadline }: Invocation): Promise<ChangeList> {
  const scopes = matchingScopes(fleet, payload);
  const source = { table: deployedTable(), scopes, settings: setup.settings, clock, deadline };
  return changesWithNames(await readChanges(payload, source), fleet.names);
}

async function status(payload: PayloadOf<'status'>, { setup, fleet }: Invocation): Promise<Status> {
  const table = deployedTable();
  const mutes = await loadMutes(table, setup.settings.allowMuting);
  return readStatus(matchingScopes(fleet, payload), { table, fleet, config: setup.config, mutes, now: clock.now() });
}

function muteContext({ setup, fleet, deadline }: Invocation, context: Context): MuteContext {
  return {
    table: deployedTable(),
    settings: setup.settings,
    fleet,
    publish: topicPublisher(environment('ALERT_TOPIC_ARN'), environment('WATCH_NAME')),
    functionArn: context.invokedFunctionArn,
    now: clock.now(),
    deadline,
  };
}

export async function onDemand(payload: Payload, context: Context): Promise<object> {
  const setup = loadSetup(context);
  const now = clock.now();
  const deadline = deadlineOf(context, now);
  // It has to work when the table does not.
  if (payload.action === 'doctor') return diagnose(payload, { setup, table: deployedTable(), deadline });

  const fleet = await loadFleet(setup, deployedTable());
  const invocation = { setup, fleet, deadline };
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
