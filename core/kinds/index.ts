// The kinds of launcher. Code outside their folders asks the kind, and does not test for it.
import type { LauncherDescriptor } from '../launcher/descriptor';
import { LAUNCHER_KINDS, type LauncherKind, type LauncherName } from '../launcher/launcher';
import { pipeKind } from './pipe';
import { ruleKind } from './rule';
import { scheduleKind } from './schedule';
import { serviceKind } from './service';
import type { Kind } from './shared/kind';
import { stateMachineKind } from './state-machine';

export const KINDS = {
  pipe: pipeKind,
  rule: ruleKind,
  schedule: scheduleKind,
  service: serviceKind,
  'state-machine': stateMachineKind,
} satisfies Record<LauncherKind, Kind<string>>;

export const LAUNCHER_DESCRIPTORS = Object.fromEntries(
  LAUNCHER_KINDS.map((kind) => [kind, KINDS[kind].descriptor]),
) as Readonly<Record<LauncherKind, LauncherDescriptor>>;

export function launcherLabel({ kind, name, targetId, cluster }: LauncherName): string {
  const { noun, targetNoun = 'target' } = KINDS[kind].descriptor;
  const label = `${noun} ${name}`;
  if (cluster !== undefined) return `${label} (cluster ${cluster})`;
  return targetId === undefined ? label : `${label} (${targetNoun} ${targetId})`;
}
