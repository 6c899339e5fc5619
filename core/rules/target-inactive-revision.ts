import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { launcherLabel } from '../kinds';
import { deadTarget, isDefinition, SERVICE_EXCEPTION } from './shared/launchers';

export const targetInactiveRevision: Rule<'target-inactive-revision'> = {
  id: 'target-inactive-revision',
  kind: 'condition',
  severity: 'critical',
  exceptions: SERVICE_EXCEPTION,
  meaning: 'A launcher is pinned to a revision that has been deregistered for 10 minutes or more.',
  why: 'RunTask refuses an INACTIVE revision. Terraform deregisters the revision that it replaces, so a launcher managed elsewhere still points at the old one.',
  howToFix:
    "Point the launcher at an ACTIVE revision, or at the family without a revision. Terraform's skip_destroy keeps old revisions ACTIVE.",
  isAbout: isDefinition,
  check: eachLauncher((launch) =>
    withDefinition(launch.target, ({ name, family, active, deregisteredAt }) => {
      if (active) return [];
      const isService = launch.launcher.kind === 'service';
      return [
        {
          title: `${launcherLabel(launch.launcher)} runs ${name}, which is deregistered`,
          signature: [family],
          evidence: [
            isService
              ? 'The service keeps running and can scale, but cannot be rolled back to this revision.'
              : 'No new task can start from it.',
          ],
          ...deadTarget(launch, deregisteredAt),
        },
      ];
    }),
  ),
};
