// A block's value, in the shape that a plan gives it: each type of nested block is a list.
import { groupBy } from '../../../core/util/collections';
import { evaluate, type HclScope, withNames } from './evaluate';
import { type Block, generatedType } from './syntax';
import { HclObject, NOT_KNOWN, pairsOf, type Value } from './value';

/** The blocks that a nested block stands for, or undefined if their number is not known. */
function expand(block: Block, scope: HclScope): Value[] | undefined {
  if (block.type !== 'dynamic') return [blockValue(block, scope)];
  const collection = block.attributes.get('for_each');
  const content = block.blocks.find(({ type }) => type === 'content');
  if (!collection || !content) return undefined;
  const iterator = block.attributes.get('iterator')?.expression;
  const name = iterator?.kind === 'name' ? iterator.name : generatedType(block);
  return pairsOf(evaluate(collection.expression, scope))?.map(([key, value]) => {
    const item = new HclObject(Object.entries({ key, value }));
    return blockValue(content, withNames(scope, { [name]: item }));
  });
}

function listOf(blocks: readonly Block[], scope: HclScope): Value {
  const expanded = blocks.map((block) => expand(block, scope));
  return expanded.every((values) => values !== undefined) ? expanded.flat() : NOT_KNOWN;
}

export function blockValue({ attributes, blocks }: Block, scope: HclScope): HclObject {
  const fields = new Map<string, () => Value>();
  for (const [name, { expression }] of attributes) fields.set(name, () => evaluate(expression, scope));
  for (const [type, ofType] of groupBy(blocks, generatedType)) fields.set(type, () => listOf(ofType, scope));
  return new HclObject(fields);
}
