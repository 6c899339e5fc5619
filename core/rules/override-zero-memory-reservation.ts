import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { isZeroSize } from './shared/launchers';
import { findZerosOverSizes } from './shared/zero-override';

export const overrideZeroMemoryReservation: Rule<'override-zero-memory-reservation'> = {
  id: 'override-zero-memory-reservation',
  kind: 'condition',
  severity: 'warning',
  meaning:
    "A launcher overrides a container's soft memory limit with 0 where the definition sets one. If the definition sets none, the 0 is not reported.",
  why: 'The container runs without the reservation that its definition asks for. Setting cpu and memory in the override does not remove this third zero.',
  howToFix: 'Set memory_reservation (memoryReservation in Pulumi) in the override to the value in the definition.',
  isAbout: isZeroSize,
  check: eachLauncher((launch) => findZerosOverSizes(launch, 'memoryReservation')),
};
