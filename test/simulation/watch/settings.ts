// The settings that a timeline moves between, and what each leaves to be sent. It asks the product's policy nothing.
import { SEVERITIES, type Severity } from '../../../core/findings/finding';
import type { LauncherKind } from '../../../core/launcher/launcher';
import type { Settings } from '../../../core/settings/settings';

/** `removed`: the scope is not in the settings at all. */
export type Setup = Settings | 'removed';

/** Globs are left out, so that names can be compared as they are. */
export const SETUPS: readonly Setup[] = [
  'removed',
  { families: { exclude: ['web'] } },
  { families: { include: ['web', 'api'] } },
  { mute: [{ rule: 'override-zero-memory' }, { rule: 'launcher-network-mismatch' }] },
  { mute: [{ rule: 'revision-changed' }, { rule: 'scan-incomplete' }] },
  { rules: { 'definition-unresolved-value': 'off', 'target-missing-revision': 'off', 'revision-noop': 'off' } },
  { minSeverity: 'critical' },
  { minSeverity: 'info' },
  { skipLaunchers: [{ kind: 'pipe' }, { kind: 'service' }] },
  { skipLaunchers: [{ kind: 'rule' }, { kind: 'schedule' }] },
];

export function watches(setup: Setup, family: string, kind?: LauncherKind): boolean {
  if (setup === 'removed') return false;
  const { include = [family], exclude = [] } = setup.families ?? {};
  const isSkipped = setup.skipLaunchers?.some((skipped) => skipped.kind === kind) ?? false;
  return include.includes(family) && !exclude.includes(family) && !isSkipped;
}

export function silences(setup: Setup, rule: string): boolean {
  if (setup === 'removed') return false;
  const isMuted = setup.mute?.some((mute) => mute.rule === rule) ?? false;
  return isMuted || rule in (setup.rules ?? {});
}

export function sends(setup: Setup, rule: string, severity: Severity): boolean {
  if (setup === 'removed' || silences(setup, rule)) return false;
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(setup.minSeverity ?? 'warning');
}
