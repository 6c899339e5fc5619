import type { Context } from 'aws-lambda';
import { sameScope, scopeName } from '../../core/util/arn';
import { withAccount } from '../../scan/aws/connect';
import { systemClock as clock } from '../../scan/clock';
import { topicPublisher } from '../notify/topic';
import { loadConfig } from '../runtime/config';
import { deadlineOf } from '../runtime/deadline';
import { environment } from '../runtime/environment';
import { lazy } from '../runtime/lazy';
import type { ScanRequest } from '../dispatch/scan-request';
import { deployedTable } from '../state/deployed-table';
import { Superseded } from '../state/scope-state';
import { logger, publishMetric } from '../runtime/telemetry';
import { watchScope } from './watch-scope';

const publisher = lazy(() => topicPublisher(environment('ALERT_TOPIC_ARN'), environment('WATCH_NAME')));

export async function scheduledScan({ account, region, requestedAt }: ScanRequest, context: Context): Promise<void> {
  const { settings, policy, ownAccount, scopes, home } = await loadConfig(context);
  const target = { account, region };
  const scope = scopeName(target);
  if (!scopes.some((watched) => sameScope(watched, target))) {
    logger.warn('Scan skipped: the scope is not watched', { scope });
    return;
  }

  const startedAt = clock.now();
  await withAccount(
    target,
    { ...settings, ownAccount, clock, deadline: deadlineOf(context, startedAt) },
    async (connection) => {
      const watch = {
        account: connection,
        table: deployedTable(),
        publish: publisher(),
        policy,
        isHome: sameScope(target, home),
      };
      const result = await watchScope(watch, requestedAt).catch((error: unknown) => {
        if (!(error instanceof Superseded)) throw error;
      });
      if (!result) {
        logger.info('Scan skipped: another has answered the request', { scope });
        return;
      }

      const { failures, sent, undelivered } = result;
      const { reads, throttled } = connection.tally;
      // A metric is billed for the hours in which it has data, so zeros are not sent.
      if (sent > 0) publishMetric('FindingsSent', sent);
      if (throttled > 0) publishMetric('ThrottledReads', throttled);
      if (undelivered) logger.error('Alerts are waiting in the outbox', { scope, cause: undelivered });
      logger.info('Scan done', {
        scope,
        complete: failures.length === 0,
        failures,
        reads,
        throttled,
        sent,
        milliseconds: clock.now() - startedAt,
      });
    },
  );
}
