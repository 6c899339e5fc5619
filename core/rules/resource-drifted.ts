import type { Rule } from '../engine/rule';

/** Its checks are in core/drift, which the deployed watch never loads. */
export const resourceDrifted: Rule<'resource-drifted'> = {
  id: 'resource-drifted',
  kind: 'drift only',
  severity: 'warning',
  exceptions: 'info if only the image and its build stamps differ',
  meaning:
    'A resource in AWS differs from what a Terraform or Pulumi state declares, or no longer exists. Autoscaling, ordering, default values and a revision that nothing runs do not count as drift.',
  why: 'The next apply either undoes the change or never notices it.',
  howToFix: 'To keep the change, write it into the configuration. Otherwise apply the configuration again.',
};
