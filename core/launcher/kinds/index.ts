import type { LauncherDescriptor } from '../descriptor';
import type { LauncherKind } from '../launcher';
import { pipeDescriptor } from './pipe';
import { ruleDescriptor } from './rule';
import { scheduleDescriptor } from './schedule';
import { serviceDescriptor } from './service';
import { stateMachineDescriptor } from './state-machine';

export const LAUNCHER_DESCRIPTORS: Readonly<Record<LauncherKind, LauncherDescriptor>> = {
  pipe: pipeDescriptor,
  rule: ruleDescriptor,
  schedule: scheduleDescriptor,
  service: serviceDescriptor,
  'state-machine': stateMachineDescriptor,
};
