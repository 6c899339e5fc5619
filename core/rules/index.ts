import { RULE_IDS, type RuleId } from '../findings/finding';
import { definitionUnresolvedValue } from './definition-unresolved-value';
import { launcherFailedState } from './launcher-failed-state';
import { launcherNetworkMismatch } from './launcher-network-mismatch';
import { overrideExceedsTask } from './override-exceeds-task';
import { overrideInvalidFargateSize } from './override-invalid-fargate-size';
import { overrideReservationAboveMemory } from './override-reservation-above-memory';
import { overrideUnknownContainer } from './override-unknown-container';
import { overrideZeroCpu } from './override-zero-cpu';
import { overrideZeroMemory } from './override-zero-memory';
import { overrideZeroMemoryReservation } from './override-zero-memory-reservation';
import { planNoop } from './plan-noop';
import { revisionChanged } from './revision-changed';
import { revisionNoop } from './revision-noop';
import { revisionReverted } from './revision-reverted';
import type { LauncherRule, Rule } from './rule';
import { scanIncomplete } from './scan-incomplete';
import { targetInactiveRevision } from './target-inactive-revision';
import { targetMissingRevision } from './target-missing-revision';
import { targetStaleRevision } from './target-stale-revision';

export const LAUNCHER_RULES: readonly LauncherRule[] = [
  definitionUnresolvedValue,
  overrideZeroMemory,
  overrideZeroCpu,
  overrideZeroMemoryReservation,
  overrideUnknownContainer,
  overrideExceedsTask,
  overrideInvalidFargateSize,
  overrideReservationAboveMemory,
  targetMissingRevision,
  targetInactiveRevision,
  targetStaleRevision,
  launcherFailedState,
  launcherNetworkMismatch,
];

const place = (id: RuleId): number => RULE_IDS.indexOf(id);

export const RULES: readonly Rule[] = [
  revisionChanged,
  revisionReverted,
  revisionNoop,
  ...LAUNCHER_RULES,
  planNoop,
  scanIncomplete,
].sort((a, b) => place(a.id) - place(b.id));
