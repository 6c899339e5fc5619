import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { fargateSizes, isOffered, suggestSizes } from '../launcher/fargate';
import { positive } from '../launcher/merge';
import { platformVersionOf, runsOnFargate } from '../launcher/settings';
import { isSize, TASK } from './shared/launchers';

export const overrideInvalidFargateSize: Rule<'override-invalid-fargate-size'> = {
  id: 'override-invalid-fargate-size',
  kind: 'condition',
  severity: 'critical',
  meaning:
    "A launcher that runs on Fargate overrides the task's CPU or memory, and the resulting pair is not one that Fargate offers.",
  why: 'RunTask refuses the call, so no task starts. Overriding only one of the two is the usual cause.',
  howToFix: 'Override both, with one of the nearest valid sizes that the finding names.',
  isAbout: (change) => isSize(change, { part: TASK }),
  check: eachLauncher(({ launcher, target }) => {
    const { overrides } = launcher;
    if (!runsOnFargate(launcher) || !(positive(overrides.cpu) ?? positive(overrides.memory))) return [];
    return withDefinition(target, ({ name, family, facts }) => {
      const cpu = positive(overrides.cpu ?? facts.cpu);
      const memory = positive(overrides.memory ?? facts.memory);
      const offered = fargateSizes(facts.windows, platformVersionOf(launcher));
      if (!cpu || !memory || isOffered({ cpu, memory }, offered)) return [];
      const source = (field: 'cpu' | 'memory'): string => (overrides[field] === undefined ? name : 'the override');
      const fromDefinition = [overrides.cpu, overrides.memory].map((size) => size === undefined && family);
      const platform = facts.windows ? ' on Windows' : '';
      const choices = suggestSizes({ cpu, memory }, offered);
      return [
        {
          title: `${launcherLabel(launcher)} asks Fargate for ${cpu} CPU units with ${memory} MiB, which it does not offer${platform}`,
          signature: [cpu, memory, facts.windows],
          field: 'overrides',
          evidence: [
            tagged(`The CPU comes from ${source('cpu')}, the memory from ${source('memory')}.`, fromDefinition),
          ],
          fix: tagged(`override the task with ${choices}`, offered),
        },
      ];
    });
  }),
};
