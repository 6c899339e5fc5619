import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { isZeroSize } from './shared/launchers';
import { findZeros } from './shared/zero-override';

export const overrideZeroMemory: Rule<'override-zero-memory'> = {
  id: 'override-zero-memory',
  kind: 'condition',
  severity: 'critical',
  meaning: "A launcher overrides a container's or the task's memory with 0.",
  why: 'The container fails to start, while the launcher looks healthy and may already have consumed the job. Terraform and Pulumi send 0 for every size left out of a Pipe\'s container override, and their next plan says "No changes".',
  howToFix:
    'Set cpu and memory in the override to the numbers that the finding gives, or remove the override. Numbers in an override win over the definition, so from then on change both together.',
  isAbout: isZeroSize,
  check: eachLauncher((launch) => findZeros(launch, 'memory')),
};
