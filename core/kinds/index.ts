import type { LauncherDescriptor } from '../launcher/descriptor';
import type { LauncherKind } from '../launcher/launcher';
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
