// What target-missing-revision and target-inactive-revision share.
import { referenceName } from '../../util/arn';
import { kindInWords, type Launch } from '../../launcher/launcher';
import { MINUTE } from '../../util/time';
import type { Draft } from '../rule';

export const SERVICE_EXCEPTION = 'warning for a service, which keeps running';

export function deadTarget({ launcher, newest }: Launch, since?: number): Pick<Draft, 'severity' | 'fix' | 'grace'> {
  const { family = '', revision } = launcher.reference ?? {};
  const kind = kindInWords(launcher.kind);
  return {
    severity: launcher.kind === 'service' ? 'warning' : 'critical',
    fix:
      newest === undefined
        ? `register a revision of ${family} and point the ${kind} at it`
        : `point the ${kind} at ${family}:${newest}`,
    // Terraform deregisters, registers and only then updates the launcher.
    grace: { duration: 10 * MINUTE, since, about: referenceName({ family, revision }) },
  };
}
