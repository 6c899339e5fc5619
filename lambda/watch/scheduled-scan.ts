// Answers one message of the scan queue.
import type { Context } from 'aws-lambda';
import { sameScope, type Scope, scopeName } from '../../core/util/arn';
import { type Connection, withAccount } from '../../scan/aws/connect';
import { systemClock as clock } from '../../scan/clock';
import type { ScanRequest } from '../dispatch/scan-request';
import { countSubscribers, topicPublisher } from '../notify/topic';
import { loadConfig, type WatchConfig } from '../runtime/config';
import { deadlineOf } from '../runtime/deadline';
import { environment } from '../runtime/environment';
import { lazy } from '../../core/util/lazy';
import { logger, publishMetric } from '../runtime/telemetry';
import { deployedTable } from '../state/deployed-table';
import { Superseded } from '../state/superseded';
import { stopWatching, type Watch, watchScope } from './watch-scope';

const publisher = lazy(() => topicPublisher(environment('ALERT_TOPIC_ARN'), environment('WATCH_NAME')));

async function scanAndLog(account: Connection, { policy, home }: WatchConfig, requestedAt: number): Promise<void> {
  const startedAt = clock.now();
  const scope = scopeName(account.scope);
  const watch: Watch = {
    account,
    table: deployedTable(),
    publish: publisher(),
    countSubscribers: () => countSubscribers(environment('ALERT_TOPIC_ARN')),
    policy,
    isHome: sameScope(account.scope, home),
  };
  const result = await watchScope(watch, requestedAt);
  if (!result) {
    logger.info('Scan skipped: another has answered the request', { scope });
    return;
  }

  const { failures, sent, undelivered } = result;
  const { reads, throttled } = account.counts;
  // A metric is billed for the hours in which it has data, so zeros are not sent.
  if (sent > 0) publishMetric('FindingsSent', sent);
  if (throttled > 0) publishMetric('ThrottledReads', throttled);
  if (undelivered) logger.error('Alerts are waiting in the outbox', { scope, cause: undelivered });
  const complete = failures.length === 0;
  logger.info('Scan done', {
    scope,
    complete,
    failures,
    reads,
    throttled,
    sent,
    milliseconds: clock.now() - startedAt,
  });
}

async function answer(scope: Scope, requestedAt: number, context: Context): Promise<void> {
  const config = await loadConfig(context);
  const { settings, ownAccount, ownRegion, scopes } = config;
  if (!scopes.some((watched) => sameScope(watched, scope))) {
    logger.warn('Scan skipped: the scope is not watched', { scope: scopeName(scope) });
    await stopWatching(deployedTable(), scope, clock.now());
    return;
  }
  const access = { ...settings, ownAccount, ownRegion, clock, deadline: deadlineOf(context, clock.now()) };
  await withAccount(scope, access, (account) => scanAndLog(account, config, requestedAt));
}

export async function scheduledScan({ account, region, requestedAt }: ScanRequest, context: Context): Promise<void> {
  try {
    await answer({ account, region }, requestedAt, context);
  } catch (error) {
    if (!(error instanceof Superseded)) throw error;
    logger.info(`Scan skipped: ${error.message}`, { scope: scopeName({ account, region }) });
  }
}
