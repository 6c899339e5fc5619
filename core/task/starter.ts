// What a task says of the launcher that started it. Often that is only its kind, so several launchers may fit.
import { KINDS } from '../kinds';
import type { TaskMark } from '../kinds/shared/kind';
import { LAUNCHER_KINDS, type LauncherKind, type Overrides } from '../launcher/launcher';
import { nameInArn } from '../util/arn';
import { asText, type JsonObject } from '../util/json';

export interface Starter extends TaskMark {
  readonly kind: LauncherKind;
}

export function readStarter(task: JsonObject, cluster: string, overrides: Overrides): Starter | undefined {
  const origin = { cluster, overrides, group: asText(task.group) ?? '', startedBy: asText(task.startedBy) ?? '' };
  const starters: Starter[] = [];
  for (const kind of LAUNCHER_KINDS) {
    const mark = KINDS[kind].tasks.markIn(origin);
    if (mark) starters.push({ kind, ...mark });
  }
  // A task may bear the marks of several kinds. The surest counts.
  const addressed = starters.find(({ address }) => address !== undefined);
  const documented = starters.find(({ kind }) => !KINDS[kind].tasks.isGuess);
  return addressed ?? documented ?? starters[0];
}

/** Whether the launcher is of the starter's kind, and has its name if the task gives one. */
export function fitsStarter(starter: Starter, launcher: { kind: LauncherKind; address: string }): boolean {
  if (launcher.kind !== starter.kind) return false;
  if (starter.address !== undefined) return launcher.address === starter.address;
  if (starter.name === undefined) return true;
  const name = nameInArn(launcher.address);
  return starter.isCut ? name.startsWith(starter.name) : name === starter.name;
}
