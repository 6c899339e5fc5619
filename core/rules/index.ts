import { definitionInvalidDependency } from './definition-invalid-dependency';
import { definitionInvalidHealthCheck } from './definition-invalid-health-check';
import { definitionInvalidImage } from './definition-invalid-image';
import { definitionInvalidLogOption } from './definition-invalid-log-option';
import { definitionInvalidSecret } from './definition-invalid-secret';
import { definitionInvalidSize } from './definition-invalid-size';
import { definitionMissingExecutionRole } from './definition-missing-execution-role';
import { definitionMissingVolume } from './definition-missing-volume';
import { definitionUnknownField } from './definition-unknown-field';
import { definitionUnresolvedValue } from './definition-unresolved-value';
import { familyCreated } from './family-created';
import { imageExpiring } from './image-expiring';
import { launchRefused } from './launch-refused';
import { launcherChanged } from './launcher-changed';
import { launcherFailedState } from './launcher-failed-state';
import { launcherInvalid } from './launcher-invalid';
import { launcherLeftOff } from './launcher-left-off';
import { launcherNetworkMismatch } from './launcher-network-mismatch';
import { muteAdded } from './mute-added';
import { overrideExceedsTask } from './override-exceeds-task';
import { overrideInvalidFargateSize } from './override-invalid-fargate-size';
import { overrideLiteralPath } from './override-literal-path';
import { overrideMasksChange } from './override-masks-change';
import { overrideReservationAboveMemory } from './override-reservation-above-memory';
import { overrideUnknownContainer } from './override-unknown-container';
import { overrideZeroCpu } from './override-zero-cpu';
import { overrideZeroMemory } from './override-zero-memory';
import { overrideZeroMemoryReservation } from './override-zero-memory-reservation';
import { planNoop } from './plan-noop';
import { referenceMissing } from './reference-missing';
import { resourceDrifted } from './resource-drifted';
import { revisionChanged } from './revision-changed';
import { revisionFailing } from './revision-failing';
import { revisionNoop } from './revision-noop';
import { revisionReverted } from './revision-reverted';
import { scanIncomplete } from './scan-incomplete';
import { serviceDefinitionMismatch } from './service-definition-mismatch';
import { serviceDegraded } from './service-degraded';
import { serviceRolledBack } from './service-rolled-back';
import { targetInactiveRevision } from './target-inactive-revision';
import { targetMissingRevision } from './target-missing-revision';
import { targetStaleRevision } from './target-stale-revision';

/** Listing a rule here makes it run, and gives it its place in the settings, `drift-watch rules` and the manual. */
export const RULES = [
  revisionChanged,
  revisionReverted,
  revisionNoop,
  revisionFailing,
  familyCreated,
  launcherChanged,
  serviceRolledBack,
  overrideMasksChange,
  definitionUnresolvedValue,
  definitionInvalidSize,
  definitionInvalidDependency,
  definitionMissingVolume,
  definitionMissingExecutionRole,
  definitionInvalidSecret,
  definitionInvalidLogOption,
  definitionInvalidImage,
  definitionInvalidHealthCheck,
  definitionUnknownField,
  overrideZeroMemory,
  overrideZeroCpu,
  overrideZeroMemoryReservation,
  overrideUnknownContainer,
  overrideExceedsTask,
  overrideInvalidFargateSize,
  overrideReservationAboveMemory,
  overrideLiteralPath,
  targetMissingRevision,
  targetInactiveRevision,
  targetStaleRevision,
  launcherFailedState,
  serviceDegraded,
  launchRefused,
  launcherLeftOff,
  referenceMissing,
  imageExpiring,
  launcherNetworkMismatch,
  launcherInvalid,
  serviceDefinitionMismatch,
  planNoop,
  resourceDrifted,
  muteAdded,
  scanIncomplete,
] as const;

export type RuleId = (typeof RULES)[number]['id'];

export const RULE_IDS: readonly RuleId[] = RULES.map((rule) => rule.id);
