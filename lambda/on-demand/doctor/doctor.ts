// The `doctor` payload: whether the deployed watch can read, scan and deliver. It writes nothing.
import { listAccounts } from '../../../aws/client/organizations';
import { systemClock as clock } from '../../../aws/client/timing';
import { type Diagnosis, type DoctorCheck, failed, passed } from '../../../core/contract/answers';
import { describeFailure } from '../../../core/reads/failure';
import type { Scope } from '../../../core/util/arn';
import { UserError } from '../../../core/util/errors';
import { plural } from '../../../core/util/words';
import { listAfter } from '../../dispatch/find-accounts';
import type { Setup } from '../../runtime/setup';
import { type Fleet, fleetOf, loadFleet } from '../../state/fleet';
import { readHealth } from '../../state/health';
import { loadMutes } from '../../state/mute-rows';
import type { Table } from '../../state/table';
import { matchingScopes } from '../shared/payload';
import { readStatus } from '../shared/status';
import { checkDelivery } from './delivery';
import { checkReads } from './reads';
import { checkEvents, checkMutes, checkScans } from './scans';

export interface DoctorContext {
  readonly setup: Setup;
  readonly table: Table;
  readonly deadline: number;
}

/** The accounts are listed afresh, so that a permission which was just fixed shows at once. */
async function findFleet({ setup, table, deadline }: DoctorContext): Promise<{ fleet: Fleet; checks: DoctorCheck[] }> {
  const { settings, own } = setup;
  const { organization } = settings;
  if (!organization) return { fleet: fleetOf(settings, own), checks: [] };

  // A table that cannot be read has a check of its own.
  const stored = await loadFleet(setup, table).catch(() => undefined);
  const halfway = (clock.now() + deadline) / 2;
  const listing = await listAccounts(organization, { ownRegion: own.region, clock, deadline: halfway });
  const fleet = fleetOf(settings, own, listAfter(stored?.accountList, listing, organization, clock.now()));
  if ('accounts' in listing) {
    return {
      fleet,
      checks: [passed('organization', `It lists ${plural(listing.accounts.length, 'active account')}.`)],
    };
  }
  const { problem, fix } = describeFailure(listing.failure);
  return { fleet, checks: [failed('organization', `The accounts could not be listed: ${problem}.`, fix)] };
}

async function checkState(
  { setup, table }: DoctorContext,
  fleet: Fleet,
  scopes: readonly Scope[],
): Promise<DoctorCheck[]> {
  const { settings, config } = setup;
  const now = clock.now();
  try {
    const health = await readHealth(table, scopes, settings, now);
    const checks = [...checkScans(health, settings, now), ...checkEvents(health, settings, now)];
    const mutes = await loadMutes(table, settings.allowMuting);
    const canCountMatches = scopes.length === fleet.scopes.length && mutes.length + (settings.mute?.length ?? 0) > 0;
    if (!canCountMatches) return checks;
    const status = await readStatus(scopes, { table, fleet, config, mutes, now });
    return [...checks, ...checkMutes(status.mutes)];
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const fix = 'check that the table exists, and that no policy denies the action on it or on its key';
    return [failed('state', `The watch's table could not be read: ${error.message}`, fix)];
  }
}

async function checkScopes(requested: Partial<Scope>, context: DoctorContext, fleet: Fleet): Promise<DoctorCheck[]> {
  if (fleet.scopes.length === 0) {
    return [failed('scopes', 'No account is watched.', 'check "organization" and "excludeScopes" in the settings')];
  }
  const scopes = matchingScopes(fleet, requested);
  const checks = await Promise.all([
    checkReads(scopes, context.setup, context.deadline),
    checkState(context, fleet, scopes),
  ]);
  return checks.flat();
}

export async function diagnose(requested: Partial<Scope>, context: DoctorContext): Promise<Diagnosis> {
  const { fleet, checks: ofFleet } = await findFleet(context);
  const [ofScopes, ofDelivery] = await Promise.all([
    checkScopes(requested, context, fleet),
    checkDelivery(context.setup.settings),
  ]);
  const checks = [...ofFleet, ...ofScopes, ...ofDelivery];
  return { schemaVersion: 1, ok: checks.every(({ ok }) => ok), checks };
}
