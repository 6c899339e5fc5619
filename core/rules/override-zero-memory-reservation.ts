import type { LauncherRule } from './rule';
import { findZeros } from './zero-override';

export const overrideZeroMemoryReservation: LauncherRule = {
  id: 'override-zero-memory-reservation',
  kind: 'condition',
  severity: 'warning',
  meaning:
    "A launcher overrides a container's soft memory limit with 0 where the definition sets one. A 0 over nothing raises nothing.",
  why: 'Restating cpu and memory still leaves this third zero, and the container runs without the reservation that its definition asks for.',
  mend: 'Restate memory_reservation (memoryReservation in Pulumi) in the override.',
  check: (launch) => findZeros(launch, 'memoryReservation', true),
};
