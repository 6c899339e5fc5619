import { createRequire } from 'node:module';
import type * as Organizations from '../../aws/client/organizations';
import { systemClock as clock } from '../../aws/client/timing';
import type { OrganizationSettings } from '../../core/settings/settings';
import type { Scope } from '../../core/util/arn';

/** The build puts this file beside the handler's bundle. */
const BUNDLE = './organizations.js';

/** Few invocations list accounts, so the others do not load that client. */
export function listOwnOrganization(
  organization: OrganizationSettings,
  own: Scope,
  deadline: number,
): Promise<Organizations.AccountListing> {
  const { listAccounts } = createRequire(__filename)(BUNDLE) as typeof Organizations;
  return listAccounts(organization, { ownRegion: own.region, clock, deadline });
}
