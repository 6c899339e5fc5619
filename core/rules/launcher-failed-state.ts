import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { launcherId } from '../launcher/launcher';
import { awsCommand } from '../util/shell';

export const launcherFailedState: Rule<'launcher-failed-state'> = {
  id: 'launcher-failed-state',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "A Pipe that targets ECS is in a failed state or has stopped although it should be running, or a service's current deployment has failed.",
  why: 'It starts no tasks. EventBridge stops a Pipe that keeps failing, and notifies nobody.',
  howToFix: 'Fix the cause that AWS gives, then start the Pipe or deploy the service again.',
  check: eachLauncher(({ launcher }) => {
    const { failure, kind, name, scope } = launcher;
    if (launcher.changing) return 'cannot tell';
    if (!failure) return [];
    const label = launcherLabel(launcher);
    const { reason } = failure;
    const evidence = [reason ? tagged(`AWS gives the reason: ${reason}`, reason) : 'AWS gives no reason.'];
    if (kind === 'service') {
      const fix = "read the service's events and stopped tasks, fix the cause, and deploy again";
      return [{ title: `${label} failed to deploy`, signature: [], evidence, fix, outageOf: launcherId(launcher) }];
    }
    const state =
      failure.state === 'STOPPED' ? 'has stopped although it is meant to run' : `is in state ${failure.state}`;
    const fix = `fix the cause, then run  ${awsCommand(['pipes', 'start-pipe'], { name, region: scope?.region })}`;
    return [{ title: `${label} ${state}`, signature: [failure.state], evidence, fix }];
  }),
};
