// A provider plans an attribute as unknown also when the configuration merely leaves it out. This tells the two apart.
import type { Path } from '../../core/launcher/loose';
import { remember } from '../../core/util/collections';
import { asObject, isObject, type Json, own, someLeaf } from '../../core/util/json';
import type { ResourceType } from '../model/resource';
import { type Site, type Source, sourcesOf } from './shared/configuration';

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
const USER_WRITTEN = new Set<unknown>(['container_definitions', 'image', 'value', 'value_from']);
const FREE_MAPS = new Set<unknown>(['docker_labels', 'options', 'labels', 'driver_opts']);

function mayBeComputed({ provider }: ResourceType, path: Path): boolean {
  const name = path.at(-1);
  if (typeof name !== 'string' || FREE_MAPS.has(path.at(-2))) return false;
  return provider === 'classic' ? COMPUTED.has(name) : !USER_WRITTEN.has(name);
}

function isKnown(source: Source): boolean {
  if (source === 'opaque') return false;
  const marks = asObject(source.change.change).after_unknown;
  const usedMarks = source.attribute === undefined ? marks : own(asObject(marks), source.attribute);
  return !someLeaf(usedMarks, (mark) => mark === true);
}

const isExpression = (node: Json): boolean =>
  isObject(node) && Object.keys(node).every((key) => key === 'constant_value' || key === 'references');

/** The expressions that cover a path. Blocks in a set have no fixed order, so all of a list's blocks count. */
export function expressionsAt(node: Json | undefined, path: Path): Json[] {
  const [name, ...rest] = path.filter((step) => typeof step === 'string');
  const inner = name === undefined ? undefined : own(asObject(node), name);
  if (inner === undefined || inner === null) return [];
  if (Array.isArray(inner)) return inner.flatMap((block) => expressionsAt(block, rest));
  return isExpression(inner) ? [inner] : expressionsAt(inner, rest);
}

/** Whether an unknown value was left out: the expression around it, if any, is made only of values that are known. */
export function unsetTest(type: ResourceType, site: Site | undefined): (path: Path) => boolean {
  const cache = new Map<Json, boolean>();

  function isMadeOfKnownValues(expression: Json, at: Site): boolean {
    return remember(cache, expression, () => sourcesOf(expression, at).every(isKnown));
  }

  return (path) => {
    if (!site || !mayBeComputed(type, path)) return false;
    const expressions = expressionsAt(site.block.expressions, path);
    return expressions.every((expression) => isMadeOfKnownValues(expression, site));
  };
}

/** Whether the configuration gives a top-level attribute a literal value. Any other expression may give null. */
export function isConstant(site: Site | undefined, attribute: string): boolean {
  const { constant_value: value = null } = asObject(own(asObject(site?.block.expressions), attribute));
  return value !== null;
}
