// Whether a plan was made from a root. Values from another source would give wrong findings.
import { asObject, asObjects, asText, type Json, type JsonObject, own } from '../../../core/util/json';
import { type Block, literalIn } from '../hcl/syntax';
import type { Site } from '../shared/configuration';
import { ecsTypeOf } from './declared';
import { declarationOf, type Module } from './modules';

/** A plan's configuration shows each constant, and each argument outside a `dynamic` block. */
function differingArgument(block: Block, { block: planned }: Site): string | undefined {
  const differing = Object.entries(asObject(planned.expressions)).find(([name, expression]) => {
    if (Array.isArray(expression)) return false;
    if (!block.attributes.has(name)) return !block.blocks.some(({ type }) => type === name);
    const written = literalIn(block, name);
    const constant = asObject(expression).constant_value;
    return written !== undefined && constant !== undefined && written !== constant;
  });
  return differing?.[0];
}

/** The first sign that the source is not that of the planned change. */
export function mismatchOf(change: JsonObject, site: Site | undefined, root: Module): string | undefined {
  const address = asText(change.address) ?? '';
  const declaration = declarationOf(address, root);
  if (declaration.state === 'missing') return `it does not declare ${address}`;
  if (declaration.state === 'unread' || !site) return undefined;
  const argument = differingArgument(declaration.block, site);
  return argument === undefined ? undefined : `it has a different ${argument} for ${address}`;
}

/** Whether a plan's configuration has every ECS block of the module. A plan from before one was added does not. */
export function hasEveryBlock(configuration: Json | undefined, module: Module): boolean {
  const { resources, module_calls: calls } = asObject(configuration);
  const planned = new Set(asObjects(resources).map(({ address }) => address));
  if ([...module.blocks].some(([name, block]) => ecsTypeOf(block) && !planned.has(name))) return false;
  return [...module.children].every(([name, child]) => {
    const call = own(asObject(calls), name);
    return call !== undefined && hasEveryBlock(asObject(call).module, child);
  });
}
