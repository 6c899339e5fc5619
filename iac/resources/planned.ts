// What a plan or preview adds, changes and deletes.
import type { PlannedChange } from '../../core/findings/report';
import { splitsTargets } from '../../core/launcher/descriptor';
import { groupBy, lazy } from '../../core/util/collections';
import { asObject, childOf, equal, isObject, type Json, type JsonObject, mapValues } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import type { Contents, FileChange, FileDefinition, FileLauncher } from '../model/contents';
import type { Resource } from '../model/resource';
import { definitionOf } from './definition';
import { LauncherReader, valuesBefore } from './launchers';

type Action = PlannedChange['action'];

export function plannedDefinition(action: Action, { family, resource, file = '' }: FileDefinition): PlannedChange {
  return { action, kind: 'definition', name: family, resource, file, family, changes: [] };
}

export function plannedLauncher(action: Action, { launcher, definition }: FileLauncher): PlannedChange {
  const { kind, name, resource, file = '', targetId, reference } = launcher;
  return { action, kind, name, resource, file, targetId, family: reference?.family ?? definition?.family, changes: [] };
}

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

/** `after`, with each unknown value left as it was before. */
function withOldValues(after: Json, before: Json | undefined): Json {
  if (isUnknown(after)) return before ?? null;
  if (Array.isArray(after)) return after.map((item, index) => withOldValues(item, childOf(before, index)));
  if (!isObject(after)) return after;
  return mapValues(after, (value, key) => withOldValues(value, childOf(before, key)));
}

const knownValuesAfter = (resource: Resource): JsonObject =>
  asObject(withOldValues(resource.values, valuesBefore(resource)));

/** `planned` are the resource's launchers after the change. */
function launcherChanges(resource: Resource, planned: readonly FileLauncher[], reader: LauncherReader): FileChange[] {
  const { type } = resource;
  if (type.role !== 'launcher') return [];
  if (resource.action === 'create') return planned.map((launcher) => plannedLauncher('create', launcher));

  const action = resource.action === 'replace' ? 'replace' : 'update';
  const isKept = (one: Resource | undefined): boolean => !one || equal(valuesBefore(one), one.values);
  if (action === 'update' && isKept(resource) && isKept(reader.parentOf(resource))) return [];

  const isOneTarget = splitsTargets(type.descriptor, type.provider);
  const byTarget = (launchers: readonly FileLauncher[]): Map<string | undefined, FileLauncher> =>
    new Map(launchers.map((one) => [isOneTarget ? undefined : one.launcher.targetId, one]));
  const earlier = byTarget(reader.launchersWith(resource, valuesBefore));
  const later = byTarget(planned.filter(({ launcher }) => launcher.values));
  // A launcher is not deleted if the plan merely leaves open all that would show it.
  const unseen = lazy(() => byTarget(reader.launchersWith(resource, knownValuesAfter)));

  const changes = [...earlier].map(([target, before]): FileChange => {
    const after = later.get(target) ?? unseen().get(target);
    return after ? { action, before, after, isTaskOpen: !later.has(target) } : plannedLauncher('delete', before);
  });
  const added = [...later].filter(([target]) => !earlier.has(target));
  return [...changes, ...added.map(([, launcher]) => plannedLauncher('create', launcher))];
}

/** `after` is what the file holds once the change is made. */
export function plannedChanges(
  resources: readonly Resource[],
  deleted: readonly Resource[],
  after: Pick<Contents, 'definitions' | 'launchers'>,
  file: string,
): FileChange[] {
  const created = new Set(resources.filter(({ action }) => action === 'create').map(({ address }) => address));
  const newDefinitions = after.definitions.filter(({ resource }) => created.has(resource));
  const oldDefinitions = deleted.filter(({ type }) => type.role === 'definition').map((one) => definitionOf(one, file));
  const reader = new LauncherReader(resources, new Map(), file);
  const oldLaunchers = deleted.flatMap((resource) => reader.launchersWith(resource, valuesBefore));
  const byAddress = groupBy(after.launchers, ({ launcher }) => launcher.resource);
  return [
    ...newDefinitions.map((definition) => plannedDefinition('create', definition)),
    ...resources.flatMap((resource) => launcherChanges(resource, byAddress.get(resource.address) ?? [], reader)),
    ...oldDefinitions.map((definition) => plannedDefinition('delete', definition)),
    ...oldLaunchers.map((launcher) => plannedLauncher('delete', launcher)),
  ];
}
