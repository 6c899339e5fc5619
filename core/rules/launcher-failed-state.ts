import { launcherLabel } from '../launcher/launcher';
import type { Rule } from './rule';

export const launcherFailedState: Rule<'launcher-failed-state'> = {
  id: 'launcher-failed-state',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "A Pipe that targets ECS is in a failed state or has stopped unasked, or a service's current deployment has failed.",
  why: 'It launches nothing, and EventBridge stops a Pipe that keeps failing without telling anyone.',
  howToFix: 'Fix what the reason names, then start the Pipe or deploy the service again.',
  checkLauncher({ launcher }) {
    const { failure, kind, name } = launcher;
    if (launcher.changing) return 'cannot tell';
    if (!failure) return [];
    const state =
      failure.state === 'STOPPED' ? 'has stopped although it is meant to run' : `is in state ${failure.state}`;
    return [
      {
        title: `${launcherLabel(launcher)} ${kind === 'service' ? 'failed to deploy' : state}`,
        evidence: [failure.reason ? `AWS gives the reason: ${failure.reason}` : 'AWS gives no reason.'],
        fix:
          kind === 'service'
            ? "read the service's events and stopped tasks, fix the cause, and deploy again"
            : `fix the cause, then run  aws pipes start-pipe --name ${name}`,
      },
    ];
  },
};
