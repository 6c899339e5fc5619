import { allOf, eachLauncher } from '../engine/checks';
import type { Result, Rule } from '../engine/rule';
import type { Snapshot } from '../engine/snapshot';
import { aboutLauncher, type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import type { Launch, Launcher } from '../launcher/launcher';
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

function missingRole(launcher: Launcher): Draft[] {
  if (!launcher.lacksRole) return [];
  return [
    {
      part: 'role',
      title: `${launcherLabel(launcher)} has no role to run its task with`,
      signature: [],
      evidence: ['EventBridge refuses an ECS target without a role.'],
      fix: "set the target's role to one that EventBridge may assume, and that allows ecs:RunTask and iam:PassRole",
    },
  ];
}

function findFaults({ launcher }: Launch): Draft[] {
  return [...conflictingCapacity(launcher), ...unnamedOverrides(launcher), ...missingRole(launcher)];
}

function checkMove({ codeDeployMove: service }: Snapshot): Result[] {
  if (!service) return [];
  const draft: Draft = {
    part: 'controller',
    title: `${launcherLabel(service)} would be moved to another revision, which only CodeDeploy may do`,
    signature: [],
    evidence: ['Its deployment controller is CODE_DEPLOY, so ECS refuses the update.'],
    fix: "leave the service's task definition as it is, and deploy the revision with CodeDeploy\n(in Terraform or Pulumi, ignore changes to it; in a template, name a fixed revision or only the family)",
  };
  return [{ about: aboutLauncher(service), draft }];
}

export const launcherInvalid: Rule<'launcher-invalid'> = {
  id: 'launcher-invalid',
  kind: 'condition',
  severity: 'critical',
  meaning:
    'A container override sets something but has no container name. In files, the rule also reports a service that has both a launch type and a capacity provider strategy, an ECS target of a rule that has no role, and a change that moves a CODE_DEPLOY service to another revision.',
  why: 'AWS refuses the request, so no task starts, or the deploy fails halfway.',
  howToFix: 'Name the container, remove the launch type, give the target a role, or leave the revision to CodeDeploy.',
  check: allOf(eachLauncher(findFaults, { failsDeploy: true }), checkMove),
};
