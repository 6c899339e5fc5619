// What a Terraform or Pulumi file says of a change as a whole.
import type { PlannedChange } from '../../core/findings/report';
import { groupBy } from '../../core/util/collections';
import type { Contents } from '../model/contents';
import type { Resource } from '../model/resource';
import { definitionOf } from './definition';
import { LauncherChanges } from './launcher-changes';
import { plannedDefinition } from './planned';

/** The revision that a definition was before a deploy outside Terraform. Launchers may still run it. */
function recordedRevision({ type, address, sensitive, recorded }: Resource): Resource[] {
  if (type.role !== 'definition' || !recorded) return [];
  return [{ type, address: `${address} (recorded)`, sensitive, action: 'keep', values: recorded }];
}

/** The resources as they are now: what a plan that changes nothing would hold. */
export function resourcesBefore(resources: readonly Resource[]): Resource[] {
  const current = resources.flatMap((resource): Resource[] => {
    const { type, address, sensitive, action, before, stored = before } = resource;
    if (action === 'keep') return [resource];
    if (!stored) return [];
    return [{ type, address, sensitive, action: 'keep', values: stored, inputs: resource.stored && before }];
  });
  return [...resources.flatMap(recordedRevision), ...current];
}

/** `after` is what the file holds once the change is made. */
export function plannedChanges(
  resources: readonly Resource[],
  deleted: readonly Resource[],
  after: Pick<Contents, 'definitions' | 'launchers'>,
  file: string,
): PlannedChange[] {
  const created = new Set(resources.filter(({ action }) => action === 'create').map(({ address }) => address));
  const newDefinitions = after.definitions.filter(({ resource }) => created.has(resource));
  const oldDefinitions = deleted.filter(({ type }) => type.role === 'definition').map((one) => definitionOf(one, file));
  const launchers = new LauncherChanges(resources, file);
  const byAddress = groupBy(after.launchers, ({ launcher }) => launcher.resource);
  return [
    ...newDefinitions.map((definition) => plannedDefinition('create', definition)),
    ...resources.flatMap((resource) => launchers.of(resource, byAddress.get(resource.address) ?? [])),
    ...oldDefinitions.map((definition) => plannedDefinition('delete', definition)),
    ...deleted.flatMap((resource) => launchers.ofDeleted(resource)),
  ];
}
