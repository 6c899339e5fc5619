import { eachLauncher } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { launcherLabel } from '../kinds';
import { referenceName } from '../util/arn';
import { deadTarget, isDefinition, SERVICE_EXCEPTION } from './shared/launchers';

export const targetMissingRevision: Rule<'target-missing-revision'> = {
  id: 'target-missing-revision',
  kind: 'condition',
  severity: 'critical',
  exceptions: SERVICE_EXCEPTION,
  meaning:
    'A launcher names a revision that does not exist, or follows a family that has no ACTIVE revision. The watch waits 10 minutes, since a deploy passes through this state.',
  why: 'No task starts. ECS lets a revision be deleted while a Pipe, rule or schedule still names it.',
  howToFix: 'Point the launcher at an ACTIVE revision, or at the family without a revision.',
  isAbout: isDefinition,
  check: eachLauncher((launch) => {
    const { launcher, target } = launch;
    if (target.state === 'unread') return 'cannot tell';
    if (target.state !== 'missing' || !launcher.reference) return [];
    const problem = launcher.reference.revision === undefined ? 'has no ACTIVE revision' : 'does not exist';
    return [
      {
        title: `${launcherLabel(launcher)} runs ${referenceName(launcher.reference)}, which ${problem}`,
        signature: [launcher.reference.family, launcher.reference.revision === undefined],
        evidence: ['No new task can start from it.'],
        ...deadTarget(launch),
      },
    ];
  }),
};
