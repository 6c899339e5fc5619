import type { LauncherDescriptor } from '../launcher/descriptor';
import type { LauncherKind, LauncherName } from '../launcher/launcher';
import { pipeDescriptor } from './pipe/launcher';
import { ruleDescriptor } from './rule/launcher';
import { scheduleDescriptor } from './schedule/launcher';
import { serviceDescriptor } from './service/launcher';
import { stateMachineDescriptor } from './state-machine/launcher';

export const LAUNCHER_DESCRIPTORS: Readonly<Record<LauncherKind, LauncherDescriptor>> = {
  pipe: pipeDescriptor,
  rule: ruleDescriptor,
  schedule: scheduleDescriptor,
  service: serviceDescriptor,
  'state-machine': stateMachineDescriptor,
};

export function launcherLabel({ kind, name, targetId, cluster }: LauncherName): string {
  const { noun, targetNoun = 'target' } = LAUNCHER_DESCRIPTORS[kind];
  const label = `${noun} ${name}`;
  if (cluster !== undefined) return `${label} (cluster ${cluster})`;
  return targetId === undefined ? label : `${label} (${targetNoun} ${targetId})`;
}
