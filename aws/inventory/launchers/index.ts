import { LAUNCHER_KINDS, type LauncherKind } from '../../../core/launcher/launcher';
import type { WatchSettings } from '../../../core/settings/settings';
import { pipeSource } from './pipes';
import { ruleSource } from './rules';
import { scheduleSource } from './schedules';
import { serviceSource } from './services';
import type { LauncherSource } from './source';
import { stateMachineSource } from './state-machines';

export const LAUNCHER_SOURCES: Readonly<Record<LauncherKind, LauncherSource>> = {
  pipe: pipeSource,
  rule: ruleSource,
  schedule: scheduleSource,
  service: serviceSource,
  'state-machine': stateMachineSource,
};

export function watchedKinds({ skipLaunchers = [] }: WatchSettings, region: string): LauncherKind[] {
  const skippedHere = skipLaunchers.filter(({ regions = [region] }) => regions.includes(region));
  return LAUNCHER_KINDS.filter((kind) => !skippedHere.some((skipped) => skipped.kind === kind));
}
