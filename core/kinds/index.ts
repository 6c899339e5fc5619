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

type Labelled = Omit<LauncherName, 'resource'>;

/** `purge (target task)` */
export function qualifiedLauncherName({ kind, name, targetId, cluster }: Labelled): string {
  const { targetNoun = 'target' } = KINDS[kind].descriptor;
  if (cluster !== undefined) return `${name} (cluster ${cluster})`;
  return targetId === undefined ? name : `${name} (${targetNoun} ${targetId})`;
}

export const launcherLabel = (launcher: Labelled): string =>
  `${KINDS[launcher.kind].descriptor.noun} ${qualifiedLauncherName(launcher)}`;
