// The kinds of launcher. Code outside their folders asks the kind, and does not test for it.
import type { LauncherKind, LauncherName } from '../launcher/launcher';
import { pipeKind } from './pipe';
import { ruleKind } from './rule';
import { scheduleKind } from './schedule';
import { serviceKind } from './service';
import type { Kind } from './shared/kind';
import { stateMachineKind } from './state-machine';

const BY_NAME = {
  pipe: pipeKind,
  rule: ruleKind,
  schedule: scheduleKind,
  service: serviceKind,
  'state-machine': stateMachineKind,
};

/** Any of the IAM actions that the kinds list. */
type LauncherAction = (typeof BY_NAME)[keyof typeof BY_NAME]['actions'][number];

export const KINDS: Readonly<Record<LauncherKind, Kind<LauncherAction>>> = BY_NAME;

export const LAUNCHER_DESCRIPTORS = Object.values(KINDS).map(({ descriptor }) => descriptor);

export function launcherLabel({ kind, name, targetId, cluster }: LauncherName): string {
  const { noun, targetNoun = 'target' } = KINDS[kind].descriptor;
  const label = `${noun} ${name}`;
  if (cluster !== undefined) return `${label} (cluster ${cluster})`;
  return targetId === undefined ? label : `${label} (${targetNoun} ${targetId})`;
}
