import { allEntries, allNames, literalText } from '../definition/schema/placeholders';
import { eachDefinition } from '../engine/checks';
import type { Rule } from '../engine/rule';
import { tagged } from '../findings/draft';
import { asObjects } from '../util/json';
import { awaitsRegistration, checkContainers, type Fault, listed, quoted, REFUSED } from './shared/faults';

export const definitionMissingVolume: Rule<'definition-missing-volume'> = {
  id: 'definition-missing-volume',
  kind: 'files only',
  severity: 'critical',
  meaning: 'A container mounts a volume that the definition does not declare.',
  why: REFUSED,
  howToFix: "Declare the volume, or correct the mount point's sourceVolume.",
  check: eachDefinition(({ revision }) => {
    if (!awaitsRegistration(revision) || revision.containersOnly) return [];
    const names = allNames(allEntries(revision.body.volumes));
    if (!names) return [];
    const declared = new Set(names);
    const show = (volumes: readonly string[]): string => listed(volumes.map((name) => quoted(name, revision)));

    return checkContainers(revision, ({ mountPoints }): Fault[] => {
      const mounted = asObjects(mountPoints).flatMap(({ sourceVolume }) => literalText(sourceVolume) ?? []);
      const missing = mounted.filter((name) => !declared.has(name));
      if (missing.length === 0) return [];
      const describe: Fault['describe'] = () => ({
        says: `mounts ${show(missing)}, which is not among its volumes`,
        signature: [show(missing)],
        evidence: [
          tagged(names.length === 0 ? 'It declares no volume.' : `It declares ${show(names)}.`, show(names)),
          REFUSED,
        ],
        fix: `declare ${show(missing)} in the task's volumes, or correct the mount point's sourceVolume`,
      });
      return [{ describe }];
    });
  }),
};
