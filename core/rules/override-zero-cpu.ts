import type { Rule } from './rule';
import { findZerosOverSizes } from './shared/zero-override';

export const overrideZeroCpu: Rule<'override-zero-cpu'> = {
  id: 'override-zero-cpu',
  kind: 'condition',
  severity: 'warning',
  meaning:
    'A launcher overrides CPU with 0 where the definition sets a positive value. A 0 over nothing is harmless and raises nothing.',
  why: 'The container loses its share: it gets 2 CPU shares on Linux, and 1% of a CPU on Windows.',
  howToFix: 'Restate cpu in the override, with the number that the finding gives, or remove the override.',
  checkLauncher: (launch) => findZerosOverSizes(launch, 'cpu'),
};
