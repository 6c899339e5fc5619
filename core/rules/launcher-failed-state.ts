import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { launcherLabel } from '../kinds';

export const launcherFailedState: Rule<'launcher-failed-state'> = {
  id: 'launcher-failed-state',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "A Pipe that targets ECS is in a failed state or has stopped although it should be running, or a service's current deployment has failed.",
  why: 'It starts no tasks. EventBridge stops a Pipe that keeps failing, and notifies nobody.',
  howToFix: 'Fix the cause that AWS gives, then start the Pipe or deploy the service again.',
  check: eachLauncher(({ launcher }) => {
    const { failure, kind, name } = launcher;
    if (launcher.changing) return 'cannot tell';
    if (!failure) return [];
    const label = launcherLabel(launcher);
    const evidence = [failure.reason ? `AWS gives the reason: ${failure.reason}` : 'AWS gives no reason.'];
    if (kind === 'service') {
      const fix = "read the service's events and stopped tasks, fix the cause, and deploy again";
      return [{ title: `${label} failed to deploy`, evidence, fix }];
    }
    const state =
      failure.state === 'STOPPED' ? 'has stopped although it is meant to run' : `is in state ${failure.state}`;
    return [
      { title: `${label} ${state}`, evidence, fix: `fix the cause, then run  aws pipes start-pipe --name ${name}` },
    ];
  }),
};
