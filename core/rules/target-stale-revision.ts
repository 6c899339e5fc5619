import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { kindInWords, type Launcher, type NewerRevision } from '../launcher/launcher';
import { MINUTE } from '../util/time';
import { isDefinition } from './shared/launchers';

export const targetStaleRevision: Rule<'target-stale-revision'> = {
  id: 'target-stale-revision',
  kind: 'condition',
  severity: 'warning',
  exceptions: 'info for a service, and when a service was rolled back from the newest revision',
  meaning:
    'A launcher is pinned to an older ACTIVE revision that really differs from the newest ACTIVE one, and the newest is over 30 minutes old.',
  why: 'It runs old code or old settings, with no error anywhere.',
  howToFix:
    'Point the launcher at the newest revision, or at the family without a revision. If the pin is deliberate, mute the rule for that launcher.',
  isAbout: isDefinition,
  check: eachLauncher(({ launcher, target, abandoned = [] }) => {
    const { family, revision } = launcher.reference ?? {};
    if (revision === undefined) return [];
    return withDefinition(target, ({ name, active, newer }) => {
      // A deregistered pin is worse than a stale one, so it is no reason for an all-clear.
      if (!active) return 'cannot tell';
      if (!newer) return [];
      const newest = `${family ?? ''}:${newer.number}`;
      const isAbandoned = abandoned.includes(newer.number);
      if (isAbandoned && launcher.kind === 'service') return [];
      return [
        {
          severity: launcher.kind === 'service' || isAbandoned ? 'info' : 'warning',
          title: `${launcherLabel(launcher)} runs ${name}, while ${newest} differs`,
          signature: [family],
          changes: newer.changes,
          omitted: newer.omitted,
          ...(isAbandoned ? adviceAfterRollback(newest) : advice(launcher, newer, newest)),
          grace: { duration: 30 * MINUTE, since: newer.registeredAt, about: name },
        },
      ];
    });
  }),
};

type Advice = Pick<Draft, 'evidence' | 'fix'>;

const adviceAfterRollback = (newest: string): Advice => ({
  evidence: [tagged(`A service was rolled back from ${newest}.`, 'abandoned')],
  fix: 'wait for a corrected revision',
});

function advice(
  { kind, deployedAt = -Infinity }: Launcher,
  { registeredAt = Infinity }: NewerRevision,
  newest: string,
): Advice {
  if (deployedAt <= registeredAt) return { evidence: [], fix: `point the ${kindInWords(kind)} at ${newest}` };
  // Once it is over, a rollback by hand looks just like a forced deployment.
  return {
    evidence: [
      tagged(
        `It was deployed after ${newest} was registered, so it may have been rolled back by hand.`,
        'deployed since',
      ),
    ],
    fix: 'find out why the older revision was deployed, before you deploy a newer one',
  };
}
