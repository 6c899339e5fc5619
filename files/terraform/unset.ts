// A provider plans an attribute as unknown also when the configuration merely leaves it out. This tells the two apart.
import type { Path } from '../../core/launcher/loose';
import { asObject, isObject, type Json, own, someLeaf } from '../../core/util/json';
import type { ResourceType } from '../resources/types';
import { type Site, type Source, sourcesOf } from './configuration';

/** What the classic provider computes when it is left out. Dynamic blocks are absent from a plan's configuration, so absence alone proves nothing. */
const COMPUTED = new Set([
  'arn',
  'arn_without_revision',
  'id',
  'revision',
  'region',
  'tags_all',
  'network_mode',
  'enable_fault_injection',
  'configure_at_launch',
  'scope',
  'driver',
  'availability_zone_rebalancing',
  'cluster',
  'iam_role',
  'launch_type',
  'platform_version',
  'triggers',
]);

/** The native provider computes every optional attribute. These are what one writes, perhaps as `timestamp()`. */
const WRITTEN = new Set<unknown>(['container_definitions', 'image', 'value', 'value_from']);
const FREE_MAPS = new Set<unknown>(['docker_labels', 'options', 'labels', 'driver_opts']);

function mayBeComputed({ provider }: ResourceType, path: Path): boolean {
  const name = path.at(-1);
  if (typeof name !== 'string' || FREE_MAPS.has(path.at(-2))) return false;
  return provider === 'classic' ? COMPUTED.has(name) : !WRITTEN.has(name);
}

function isKnown(source: Source): boolean {
  if (source === 'opaque') return false;
  const marks = asObject(source.change.change).after_unknown;
  return !someLeaf(
    source.attribute === undefined ? marks : own(asObject(marks), source.attribute),
    (mark) => mark === true,
  );
}

const isExpression = (node: Json): boolean =>
  isObject(node) && Object.keys(node).every((key) => key === 'constant_value' || key === 'references');

/** The expressions that cover a path. Blocks in a set have no fixed order, so all of a list's blocks count. */
export function expressionsAt(node: Json | undefined, path: Path): Json[] {
  const [name, ...rest] = path.filter((step) => typeof step === 'string');
  const inner = name === undefined ? undefined : own(asObject(node), name);
  if (inner === undefined || inner === null) return [];
  if (!Array.isArray(inner) && isExpression(inner)) return [inner];
  return (Array.isArray(inner) ? inner : [inner]).flatMap((block) => expressionsAt(block, rest));
}

/** Whether an unknown value was left out: the expression around it, if any, is made only of values that are known. */
export function unsetTest(type: ResourceType, site: Site | undefined): (path: Path) => boolean {
  const verdicts = new Map<Json, boolean>();
  return (path) =>
    site !== undefined &&
    mayBeComputed(type, path) &&
    expressionsAt(site.block.expressions, path).every((expression) => {
      const verdict = verdicts.get(expression) ?? sourcesOf(expression, site).every(isKnown);
      verdicts.set(expression, verdict);
      return verdict;
    });
}
