import type { ContainerSizes } from '../definition/analysis/facts';
import { eachLauncher, withDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { type Draft, tagged } from '../findings/draft';
import { launcherLabel } from '../kinds';
import { unique } from '../util/collections';
import { mayBeEqual, shownText } from '../util/unknown';
import { nearest } from '../util/words';
import { isSize } from './shared/launchers';

const namesOf = (containers: readonly ContainerSizes[]): string[] =>
  containers.flatMap(({ name, partialName }) => name ?? partialName ?? []);

export const overrideUnknownContainer: Rule<'override-unknown-container'> = {
  id: 'override-unknown-container',
  kind: 'condition',
  severity: 'critical',
  meaning: 'A launcher overrides a container that its task definition does not have.',
  why: 'RunTask refuses the call, so no task starts. It usually follows a typo, or a container renamed in a newer revision.',
  howToFix: 'Use the name that the definition gives the container.',
  isAbout: (change, finding) => isSize(change, finding),
  check: eachLauncher(({ launcher, target }) => {
    const overridden = unique(namesOf(launcher.overrides.containers));
    if (overridden.length === 0) return [];
    return withDefinition(target, ({ name: definition, family, facts }) => {
      const names = namesOf(facts.containers);
      if (names.length < facts.containers.length) return [];
      const shownNames = names.map(shownText);
      return overridden
        .filter((name) => !names.some((defined) => mayBeEqual(defined, name)))
        .map(shownText)
        .map((name): Draft => ({
          part: name,
          title: `${launcherLabel(launcher)} overrides container "${name}", which ${definition} does not have`,
          signature: [family],
          field: 'overrides',
          evidence: [
            tagged(
              `Its containers are: ${shownNames.join(', ')}. RunTask refuses the call, so no task starts.`,
              shownNames,
            ),
          ],
          fix: `in that override, set the name to "${nearest(name, shownNames) ?? ''}"`,
        }));
    });
  }),
};
