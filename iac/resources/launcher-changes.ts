// What a plan or preview does to the settings of launchers.
import type { Change } from '../../core/definition/diff/diff';
import type { PlannedChange } from '../../core/findings/report';
import { DEFINITION_SETTING } from '../../core/launcher/change';
import { asObject, childOf, equal, isObject, type Json, type JsonObject, mapValues } from '../../core/util/json';
import { holdsUnknown, isUnknown, UNKNOWN } from '../../core/util/unknown';
import type { FileLauncher } from '../model/contents';
import type { Resource } from '../model/resource';
import { identityOf, parentKey, parentsByKey } from './launchers';
import { diffLaunchers, plannedLauncher, withoutValues } from './planned';

/** A launcher's resource on one side of the change, with its parent: the rule of a target. */
interface Side extends JsonObject {
  readonly values: JsonObject;
  readonly parent?: JsonObject;
}

const WHOLE_TASK = '(task settings and overrides)';

/** `after`, with each unknown value left as it was before. */
function withOldValues(after: Json, before: Json | undefined): Json {
  if (isUnknown(after)) return before ?? null;
  if (Array.isArray(after)) return after.map((item, index) => withOldValues(item, childOf(before, index)));
  if (!isObject(after)) return after;
  return mapValues(after, (value, key) => withOldValues(value, childOf(before, key)));
}

function withoutSensitive(value: Json, sensitive: ReadonlySet<string>): Json {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((item) => withoutSensitive(item, sensitive));
  if (isObject(value)) return mapValues(value, (inner) => withoutSensitive(inner, sensitive));
  return sensitive.has(String(value)) ? UNKNOWN : value;
}

/** The provider sends 0 for a Pipe's container size that is left out, so a state has 0 where a plan has nothing. */
function isImpliedZero({ path, before = 0, after = 0, hidden }: Change): boolean {
  return path.startsWith('overrides.containerOverrides[') && !hidden && before === 0 && after === 0;
}

/** A resource's launchers, by their target. */
type Launchers = ReadonlyMap<string | undefined, FileLauncher>;

function readSide(resource: Resource, side: Json, file: string): Launchers {
  const { type } = resource;
  if (type.role !== 'launcher') return new Map();
  const { values, parent } = asObject(side);
  const declared = type.descriptor.readResource(asObject(values), {
    identity: identityOf(resource, type.descriptor, file),
    provider: type.provider,
    pending: false,
    parent: asObject(parent),
  });
  // The classic provider's target is a resource of its own, whatever its id is.
  const isOneTarget = type.provider === 'classic' && type.descriptor.parentTypes !== undefined;
  return new Map(declared.map(({ launcher }) => [isOneTarget ? undefined : launcher.targetId, { launcher }]));
}

/**
 * A setting is worded otherwise than the values that it comes from. So the settings that rest on some values are found
 * by reading the launcher with and without them. Undefined means all settings.
 */
function pathsThatDiffer(one: FileLauncher, other: FileLauncher | undefined): string[] | undefined {
  return other && diffLaunchers(one, other).map(({ path }) => path);
}

/** Its ARN is not known yet, but its family may be. */
function changeOfFamily(before: FileLauncher, after: FileLauncher | undefined): Change[] {
  if (!after?.definition || after.launcher.reference) return [];
  if (after.definition.family === before.launcher.reference?.family) return [];
  return diffLaunchers(before, after).filter(({ path }) => path === DEFINITION_SETTING);
}

/** One resource that is there before and after the change. */
class ResourceComparison {
  private readonly assumedSide: Json;
  private readonly before: Launchers;
  /** As planned, and with its unknown values left as they were. */
  private readonly planned: Launchers;
  private readonly assumed: Launchers;

  constructor(
    private readonly resource: Resource,
    private readonly beforeSide: Side,
    afterSide: Side,
    private readonly sensitive: ReadonlySet<string>,
    private readonly file: string,
  ) {
    this.assumedSide = withOldValues(afterSide, beforeSide);
    this.before = this.read(beforeSide);
    this.planned = this.read(afterSide);
    this.assumed = holdsUnknown(afterSide) ? this.read(this.assumedSide) : this.planned;
  }

  /** `tied` are its launchers after the change, with their definitions. */
  changes(tied: readonly FileLauncher[]): PlannedChange[] {
    const tiedByTarget = new Map(tied.map((one) => [one.launcher.targetId, one]));
    const entries: PlannedChange[] = [];
    for (const [target, before] of this.before) {
      const assumed = this.assumed.get(target);
      if (!assumed) entries.push(plannedLauncher('delete', before));
      else entries.push(...this.update(target, before, assumed, tiedByTarget.get(assumed.launcher.targetId)));
    }
    for (const [target, { launcher }] of this.planned) {
      const added = this.before.has(target) ? undefined : tiedByTarget.get(launcher.targetId);
      if (added) entries.push(plannedLauncher('create', added));
    }
    return entries;
  }

  private read(side: Json): Launchers {
    return readSide(this.resource, side, this.file);
  }

  private update(
    target: string | undefined,
    before: FileLauncher,
    assumed: FileLauncher,
    tied: FileLauncher | undefined,
  ): PlannedChange[] {
    const unknownPaths = pathsThatDiffer(assumed, this.planned.get(target)) ?? [WHOLE_TASK];
    // Every launcher that follows a new revision has an unknown ARN. That revision's comparison says what changes.
    const unknown = unknownPaths.filter((path) => path !== DEFINITION_SETTING);
    let known = diffLaunchers(before, assumed).filter(({ path }) => !unknownPaths.includes(path));
    if (before.launcher.kind === 'pipe') known = known.filter((change) => !isImpliedZero(change));

    let changes = [...changeOfFamily(before, tied), ...known];
    changes = this.hideSensitive(changes, target, before, this.beforeSide);
    changes = this.hideSensitive(changes, target, assumed, this.assumedSide);

    const action = this.resource.action === 'replace' ? 'replace' : 'update';
    if (action === 'update' && changes.length === 0 && unknown.length === 0) return [];
    const entry = { ...plannedLauncher(action, tied?.definition ? tied : assumed), changes };
    return [unknown.length > 0 ? { ...entry, unknown } : entry];
  }

  private hideSensitive(changes: Change[], target: string | undefined, launcher: FileLauncher, side: Json): Change[] {
    if (changes.length === 0 || this.sensitive.size === 0) return changes;
    const masked = this.read(withoutSensitive(side, this.sensitive)).get(target);
    const paths = pathsThatDiffer(launcher, masked);
    return changes.map((change) =>
      paths === undefined || paths.includes(change.path) ? withoutValues(change) : change,
    );
  }
}

export class LauncherChanges {
  private readonly parents: ReadonlyMap<string | undefined, Resource>;

  constructor(
    resources: readonly Resource[],
    private readonly file: string,
  ) {
    this.parents = parentsByKey(resources);
  }

  /** `tied` are the resource's launchers after the change. */
  of(resource: Resource, tied: readonly FileLauncher[]): PlannedChange[] {
    const { type, action } = resource;
    if (type.role !== 'launcher') return [];
    if (action === 'create') return tied.map((launcher) => plannedLauncher('create', launcher));

    const parent = this.parents.get(parentKey(type.descriptor, resource.values));
    const before = { values: valuesBefore(resource), parent: parent && valuesBefore(parent) };
    const after = { values: resource.values, parent: parent?.values };
    if (action !== 'replace' && equal(before, after)) return [];
    const sensitive = new Set([...resource.sensitive, ...(parent?.sensitive ?? [])]);
    return new ResourceComparison(resource, before, after, sensitive, this.file).changes(tied);
  }

  ofDeleted(resource: Resource): PlannedChange[] {
    const launchers = readSide(resource, { values: resource.values }, this.file);
    return [...launchers.values()].map((launcher) => plannedLauncher('delete', launcher));
  }
}

/** Of a resource that Pulumi keeps, `before` has the inputs and `values` the outputs, which are not alike. */
function valuesBefore({ action, before = {}, values }: Resource): JsonObject {
  return action === 'keep' ? values : before;
}
