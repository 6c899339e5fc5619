import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import type { Launcher } from '../launcher/launcher';
import { listed } from './shared/faults';

function conflictingCapacity(launcher: Launcher): Draft[] {
  if (!launcher.hasLaunchTypeAndStrategy) return [];
  return [
    {
      part: 'capacity',
      title: `${launcherLabel(launcher)} has both a launch type and a capacity provider strategy`,
      signature: [],
      evidence: ['ECS refuses to create a service with both.'],
      fix: 'remove the launch type, or the strategy',
    },
  ];
}

function unnamedOverrides(launcher: Launcher): Draft[] {
  const { unnamed } = launcher.overrides;
  if (!unnamed) return [];
  return [
    {
      part: 'override',
      title: `${launcherLabel(launcher)} has a container override without a name`,
      signature: [],
      evidence: [
        tagged(
          `Its position in the list: ${listed(unnamed.map(String))}. RunTask refuses the call, so no task starts.`,
          unnamed,
        ),
      ],
      fix: 'in that override, set the name to that of the container',
    },
  ];
}

export const launcherInvalid: Rule<'launcher-invalid'> = {
  id: 'launcher-invalid',
  kind: 'condition',
  severity: 'critical',
  meaning:
    'A container override sets something but has no container name. In files, the rule also reports a service that has both a launch type and a capacity provider strategy.',
  why: 'ECS refuses the request in both cases, so no task starts.',
  howToFix: 'Name the container, or remove the launch type.',
  check: eachLauncher(({ launcher }) => [...conflictingCapacity(launcher), ...unnamedOverrides(launcher)], {
    failsDeploy: true,
  }),
};
