// Answers one message of the scan queue.
import type { Context } from 'aws-lambda';
import { type Connection, withClient } from '../../aws/client/connect';
import { systemClock as clock } from '../../aws/client/timing';
import { withMutes } from '../../core/settings/config';
import { sameScope, scopeName } from '../../core/util/arn';
import { lazy } from '../../core/util/collections';
import { digest } from '../../core/util/json';
import { countSubscribers, topicPublisher } from '../notify/topic';
import { deadlineOf, environment } from '../runtime/environment';
import { enqueue } from '../runtime/queues';
import { reminderAfter, reminderBody, type ScanRequest, SharedRead } from '../runtime/scan-request';
import { accessOf, loadSetup, type Setup } from '../runtime/setup';
import { logError, logger, publishMetric } from '../runtime/telemetry';
import { deployedTable } from '../state/dynamo-table';
import { type Fleet, loadFleet, mayComeBack } from '../state/fleet';
import { loadMutes, type StoredMute } from '../state/mute-rows';
import { Superseded } from '../state/table';
import { watchHints } from './hints/watch-hints';
import { stopWatching, watchScope } from './run/watch-scope';
import type { Watch, WatchResult } from './shared/context';

const publisher = lazy(() => topicPublisher(environment('ALERT_TOPIC_ARN'), environment('WATCH_NAME')));
const sharedFleet = new SharedRead<Fleet>();
const sharedMutes = new SharedRead<readonly StoredMute[]>();

function report({ scope, counts }: Connection, result: WatchResult, startedAt: number): void {
  const { failures, sent, undelivered, longestDelay } = result;
  const { reads, throttled } = counts;
  // A metric is billed for the hours in which it has data, so zeros are not sent.
  if (sent > 0) publishMetric('FindingsSent', sent);
  if (throttled > 0) publishMetric('ThrottledReads', throttled);
  if (longestDelay !== undefined) publishMetric('AlertDelay', longestDelay / 1000);
  if (undelivered) logger.error('Alerts are waiting in the outbox', { scope: scopeName(scope), cause: undelivered });
  logger.info(result.isWhole ? 'Scan done' : 'Hints followed', {
    scope: scopeName(scope),
    complete: failures.length === 0,
    failures,
    reads,
    throttled,
    sent,
    milliseconds: clock.now() - startedAt,
  });
}

/** If this fails, the next scheduled scan sends what was held back, and asks again for the hints to be followed. */
async function remind(request: ScanRequest, at: number): Promise<void> {
  const reminder = reminderAfter(request);
  if (!reminder) return;
  const delaySeconds = Math.max(0, at - clock.now()) / 1000;
  await enqueue(environment('EVENT_QUEUE_URL'), reminderBody(reminder), delaySeconds).catch(logError);
}

function watchOf(aws: Connection, { config, settings }: Setup, fleet: Fleet, mutes: readonly StoredMute[]): Watch {
  const { scope } = aws;
  const isHome = sameScope(scope, fleet.home);
  return {
    aws,
    table: deployedTable(),
    publish: publisher(),
    countSubscribers: () => countSubscribers(environment('ALERT_TOPIC_ARN')),
    config: withMutes(config, mutes),
    mutesVersion: mutes.length > 0 ? digest(mutes, 8) : undefined,
    muteFunction: settings.allowMuting ? environment('MUTE_FUNCTION_ARN') : undefined,
    isHome,
    isOneOfMany: fleet.scopes.length > 1,
    accountName: fleet.names.get(scope.account),
    membership: fleet.members.get(scope.account),
    listingFailure: isHome ? fleet.accountList?.failure : undefined,
  };
}

async function scanAndLog(aws: Connection, watch: Watch, request: ScanRequest): Promise<void> {
  const startedAt = clock.now();
  const scan = request.onlyHints ? watchHints : watchScope;
  const result = await scan(watch, request.requestedAt);
  if (!result) {
    logger.info('Scan skipped: another answers the request', { scope: scopeName(aws.scope) });
    return;
  }
  report(aws, result, startedAt);
  if (result.nextLookAt !== undefined) await remind(request, result.nextLookAt);
}

async function answer(request: ScanRequest, context: Context): Promise<void> {
  const scope = { account: request.account, region: request.region };
  const setup = loadSetup(context);
  const fleet = await sharedFleet.get(request.requestedAt, clock.now(), () => loadFleet(setup, deployedTable()));
  if (!fleet.scopes.some((watched) => sameScope(watched, scope))) {
    logger.warn('Scan skipped: the scope is not watched', { scope: scopeName(scope) });
    if (!mayComeBack(fleet, scope)) await stopWatching(deployedTable(), scope, clock.now());
    return;
  }
  const mutes = await sharedMutes.get(request.requestedAt, clock.now(), () =>
    loadMutes(deployedTable(), setup.settings.allowMuting),
  );
  const deadline = deadlineOf(context, clock.now());
  // Scans of hints can follow each other closely, so none may start with a burst of reads.
  const access = { ...accessOf(setup, deadline), isEvenlyPaced: request.onlyHints };
  await withClient(scope, access, (aws) => scanAndLog(aws, watchOf(aws, setup, fleet, mutes), request));
}

export async function answerRequest(request: ScanRequest, context: Context): Promise<void> {
  try {
    await answer(request, context);
  } catch (error) {
    if (error instanceof Superseded) logger.info(`Scan skipped: ${error.message}`, { scope: scopeName(request) });
    // A failed message would block its scope for minutes. The hints stay stored, and the next scheduled scan finds them.
    else if (request.onlyHints) logError(error);
    else throw error;
  }
}
