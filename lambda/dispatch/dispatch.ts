import type { Context } from 'aws-lambda';
import { scopeName } from '../../core/util/arn';
import { queueScans } from '../runtime/queues';
import { loadConfig } from '../runtime/config';
import { environment } from '../runtime/environment';
import { readHealth } from '../state/health';
import { deployedTable } from '../state/deployed-table';
import { logger, publishMetric } from '../runtime/telemetry';

/** Queues a scan of every scope, and reports how many are stale. If this fails, the missing metric raises the alarm. */
export async function dispatch(triggerId: string, context: Context): Promise<void> {
  const { settings, scopes } = await loadConfig(context);
  const now = Date.now();
  // Read first, before the new scans mark their alerts as on the way; but queue them even if the read fails.
  const health = readHealth(deployedTable(), scopes, settings, now);
  // A scope that has left the settings gets one last request, which ends its history.
  const removed = await health.then(
    (fleet) => fleet.removed,
    () => [],
  );
  await queueScans(environment('QUEUE_URL'), [...scopes, ...removed], triggerId, now);

  const stale = (await health).watched.filter((scope) => scope.stale).map(scopeName);
  publishMetric('StaleScopes', stale.length);
  logger.info('Scans queued', { scopes: scopes.length, staleCount: stale.length, stale: stale.slice(0, 50) });
}
