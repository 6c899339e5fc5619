import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { isZeroSize } from './shared/launchers';
import { findZerosOverSizes } from './shared/zero-override';

export const overrideZeroCpu: Rule<'override-zero-cpu'> = {
  id: 'override-zero-cpu',
  kind: 'condition',
  severity: 'warning',
  meaning:
    'A launcher overrides CPU with 0 where the definition sets a positive value. If the definition sets no CPU, the 0 is harmless and is not reported.',
  why: 'The container loses its share: it gets 2 CPU shares on Linux, and 1% of a CPU on Windows.',
  howToFix: 'Set cpu in the override to the number that the finding gives, or remove the override.',
  isAbout: isZeroSize,
  check: eachLauncher((launch) => findZerosOverSizes(launch, 'cpu')),
};
