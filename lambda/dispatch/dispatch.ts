import type { Context } from 'aws-lambda';
import { listAccounts } from '../../aws/client/organizations';
import { systemClock as clock } from '../../aws/client/timing';
import { DEFAULTS } from '../../core/settings/values';
import { environment } from '../runtime/environment';
import { queueScans } from '../runtime/queues';
import { loadSetup, type Setup } from '../runtime/setup';
import { logger, publishMetric } from '../runtime/telemetry';
import { deployedTable } from '../state/deployed-table';
import { type Fleet, fleetOf } from '../state/fleet';
import { readScopeRows, type ScopeRows } from '../state/health';
import { findAccounts } from './find-accounts';
import { removedScopes, staleScopes } from './plan-scans';

async function currentFleet(setup: Setup, rows: ScopeRows, now: number, context: Context): Promise<Fleet> {
  const { settings, own } = setup;
  const { organization, intervalMinutes = DEFAULTS.intervalMinutes } = settings;
  if (!organization) return fleetOf(settings, own);

  // The rest of the time is kept for queueing the scans.
  const deadline = clock.now() + (context.getRemainingTimeInMillis() * 2) / 3;
  const accountList = await findAccounts({
    table: deployedTable(),
    organization,
    intervalMinutes,
    scopeRows: rows.values(),
    list: () => listAccounts(organization, { ownRegion: own.region, clock, deadline }),
    now,
  });
  if (accountList?.failure) logger.error('The accounts could not be listed', { failure: accountList.failure });
  return fleetOf(settings, own, accountList);
}

/** Queues a scan of every scope, and reports how many are stale. If this fails, the missing metric raises the alarm. */
export async function dispatch(triggerId: string, context: Context): Promise<void> {
  const setup = loadSetup(context);
  const startedAt = clock.now();
  // Read first, before the new scans mark their alerts as on the way; but queue them even if the read fails.
  const reading = readScopeRows(deployedTable());
  const rows = await reading.catch((): ScopeRows => new Map());
  const fleet = await currentFleet(setup, rows, startedAt, context);
  await queueScans(environment('QUEUE_URL'), [...fleet.scopes, ...removedScopes(fleet, rows)], triggerId, clock.now());

  const stale = staleScopes(fleet, await reading, setup.settings, startedAt);
  publishMetric('StaleScopes', stale.length);
  logger.info('Scans queued', { scopes: fleet.scopes.length, staleCount: stale.length, stale: stale.slice(0, 50) });
}
