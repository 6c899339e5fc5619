import { unique } from '../util/collections';
import { launcherLabel } from '../launcher/launcher';
import { nearest } from '../util/nearest';
import { type Rule, withDefinition } from './rule';

export const overrideUnknownContainer: Rule<'override-unknown-container'> = {
  id: 'override-unknown-container',
  kind: 'condition',
  severity: 'critical',
  meaning: 'A launcher overrides a container that its task definition does not have.',
  why: 'RunTask refuses the call, so no task starts. It usually follows a typo, or a container renamed in a newer revision.',
  howToFix: 'Use the name that the definition gives the container.',
  checkLauncher({ launcher, target }) {
    const overridden = unique(launcher.overrides.containers.flatMap(({ name }) => name ?? []));
    if (overridden.length === 0) return [];
    return withDefinition(target, ({ name: definition, facts }) => {
      const names = facts.containers.flatMap(({ name }) => name ?? []);
      if (names.length < facts.containers.length) return [];
      return overridden
        .filter((name) => !names.includes(name))
        .map((name) => ({
          part: name,
          title: `${launcherLabel(launcher)} overrides container "${name}", which ${definition} does not have`,
          evidence: [`Its containers are: ${names.join(', ')}. RunTask refuses the call, so no task starts.`],
          fix: `in that override, set the name to "${nearest(name, names) ?? ''}"`,
        }));
    });
  },
};
