// What target-missing-revision and target-inactive-revision share.
import { type Draft, type Line, tagged } from '../../findings/draft';
import { kindInWords, type Launch } from '../../launcher/launcher';
import { referenceName } from '../../util/arn';
import { MINUTE } from '../../util/time';

export const SERVICE_EXCEPTION = 'warning for a service, which keeps running';

function advice({ launcher, newest, abandoned = [] }: Launch): Line {
  const { family = '' } = launcher.reference ?? {};
  const kind = kindInWords(launcher.kind);
  if (newest === undefined) return tagged(`register a revision of ${family} and point the ${kind} at it`, 'none');
  if (!abandoned.includes(newest)) return `point the ${kind} at ${family}:${newest}`;
  const fix = `register a working revision of ${family} and point the ${kind} at that; a service was rolled back from ${family}:${newest}`;
  return tagged(fix, 'abandoned');
}

export function deadTarget(launch: Launch, since?: number): Pick<Draft, 'severity' | 'fix' | 'grace'> {
  const { launcher } = launch;
  const { family = '', revision } = launcher.reference ?? {};
  return {
    severity: launcher.kind === 'service' ? 'warning' : 'critical',
    fix: advice(launch),
    // Terraform deregisters, registers and only then updates the launcher.
    grace: { duration: 10 * MINUTE, since, about: referenceName({ family, revision }) },
  };
}
