// Differences between a state and AWS that are not changes: the state lacks the setting, or writes it differently.
import type { Change } from '../../core/definition/diff/diff';
import type { Launcher } from '../../core/launcher/launcher';
import { dig, pick } from '../../core/launcher/loose';
import { type Json, stableJson } from '../../core/util/json';
import type { StateResource } from './declared';

const CONTAINER_SIZE = /^overrides\.containerOverrides\[.*\]\.(cpu|memory|memoryReservation)$/;

/** The classic provider writes 0 for a number that AWS does not have, and sends 0 for one that is left out. */
function isProvidersZero({ path, before, after, hidden }: Change): boolean {
  if (hidden) return false;
  return CONTAINER_SIZE.test(path) && (before ?? 0) === (after ?? 0);
}

/** When a target starts, and whether it does, is up to its rule. So is its role, if it has none. */
function belongsToRule({ path, kind }: Change): boolean {
  return path === 'enabled' || (path === 'role' && kind === 'added');
}

/** ECS takes `host` for `instanceId`, and the provider writes `MEMORY` in lower case. */
const strategyText = (strategy: Json | undefined): string =>
  stableJson(strategy).toLowerCase().replaceAll('"host"', '"instanceid"');

function isFilledInByEcs(change: Change, { values }: StateResource, { settings = {} }: Launcher): boolean {
  const { path, kind, before, after, hidden } = change;
  // It is the service-linked role, or one that cannot be changed.
  if (path === 'role') return true;
  // A daemon's count follows the cluster's instances.
  if (path === 'enabled') {
    return pick(values, 'schedulingStrategy') === 'DAEMON' || pick(values, 'desiredCount') === undefined;
  }
  // Its task sets hold everything.
  if (dig(values, 'deploymentController', 'type') === 'EXTERNAL') return true;
  // With neither, the cluster's default decides.
  if (path === 'launchType' || path === 'capacityProviders') return !settings.launchType && !settings.capacityProviders;
  // On Windows, 1.0.0 is the latest.
  if (path === 'platformVersion') return before === '1.0.0' && after === 'LATEST';
  if (path === 'placementStrategy' && kind === 'modified' && !hidden) {
    return strategyText(before) === strategyText(after);
  }
  return false;
}

/** `declared` is the launcher that was read from `resource`. */
export function isNoChange(change: Change, resource: StateResource, declared: Launcher): boolean {
  const { kind, provider, parent } = resource;
  if (kind === 'service' && isFilledInByEcs(change, resource, declared)) return true;
  if (provider !== 'classic') return false;
  if (kind === 'rule' && !parent && belongsToRule(change)) return true;
  return kind === 'pipe' && isProvidersZero(change);
}
