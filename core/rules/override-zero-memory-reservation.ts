import type { Rule } from './rule';
import { findZerosOverSizes } from './shared/zero-override';

export const overrideZeroMemoryReservation: Rule<'override-zero-memory-reservation'> = {
  id: 'override-zero-memory-reservation',
  kind: 'condition',
  severity: 'warning',
  meaning:
    "A launcher overrides a container's soft memory limit with 0 where the definition sets one. A 0 over nothing raises nothing.",
  why: 'Restating cpu and memory still leaves this third zero, and the container runs without the reservation that its definition asks for.',
  howToFix: 'Restate memory_reservation (memoryReservation in Pulumi) in the override.',
  checkLauncher: (launch) => findZerosOverSizes(launch, 'memoryReservation'),
};
