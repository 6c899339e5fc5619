// A block's value, in the shape that a plan gives it: each type of nested block is a list.
import { groupBy } from '../../../core/util/collections';
import { FUNCTIONS, operate } from './functions';
import { type Block, type Expression, type ForExpression, generatedType } from './syntax';
import {
  ExpressionError,
  HclObject,
  isPrimitive,
  itemsOf,
  NOT_KNOWN,
  originsOf,
  pairsOf,
  toBoolean,
  toNumber,
  Unknown,
  type Value,
} from './value';

/** `names` are those like `each` and the variables of a `for`. `member` gives `local.x`, `var.x`, `TYPE.x` and the like. */
export interface HclScope {
  readonly names: ReadonlyMap<string, Value>;
  readonly member: (name: string, member: string) => Value;
}

export function withNames(scope: HclScope, names: Readonly<Record<string, Value>>): HclScope {
  return { ...scope, names: new Map([...scope.names, ...Object.entries(names)]) };
}

type ExpressionOf<Kind> = Extract<Expression, { kind: Kind }>;

/** `local` of `local.name`, and `data.TYPE` of `data.TYPE.name`. */
function prefixOf(holder: Expression, { names }: HclScope): string | undefined {
  if (holder.kind === 'name') return names.has(holder.name) || holder.name === 'data' ? undefined : holder.name;
  if (holder.kind !== 'index' || holder.holder.kind !== 'name' || holder.key.kind !== 'literal') return undefined;
  return holder.holder.name === 'data' && !names.has('data') ? `data.${String(holder.key.value)}` : undefined;
}

class Evaluator {
  /** Steps so far that may fail at apply, for all that is known. `try` cannot choose an expression that has one. */
  private uncertainSteps = 0;

  of(expression: Expression, scope: HclScope): Value {
    switch (expression.kind) {
      case 'literal':
        return expression.value;
      case 'name':
        return scope.names.has(expression.name) ? (scope.names.get(expression.name) ?? null) : this.uncertain();
      case 'template':
        return this.template(this.each(expression.parts, scope));
      case 'list':
        return this.each(expression.items, scope);
      case 'object':
        return this.object(expression.entries.map((entry) => this.each(entry, scope)));
      case 'index':
        return this.index(expression, scope);
      case 'splat':
        return this.splat(expression, scope);
      case 'call':
        return this.call(expression, scope);
      case 'operation':
        return this.operation(expression, scope);
      case 'conditional':
        return this.conditional(expression, scope);
      case 'for':
        return this.loop(expression, scope);
      case 'unsupported':
        return this.uncertain();
    }
  }

  private each(expressions: readonly Expression[], scope: HclScope): Value[] {
    return expressions.map((expression) => this.of(expression, scope));
  }

  private uncertain(origins?: readonly string[]): Unknown {
    this.uncertainSteps++;
    return new Unknown(origins);
  }

  private template(parts: readonly Value[]): Value {
    if (parts.length === 1) return parts[0] ?? null;
    if (parts.includes(null)) throw new ExpressionError();
    return parts.every(isPrimitive) ? parts.join('') : new Unknown(originsOf([...parts]));
  }

  private object(entries: readonly (readonly Value[])[]): Value {
    const fields: [string, Value][] = [];
    for (const [key, value = null] of entries) {
      if (!isPrimitive(key)) return this.uncertain();
      fields.push([String(key), value]);
    }
    return new HclObject(fields);
  }

  private step(holder: Value, key: Value): Value {
    if (holder instanceof Unknown || key instanceof Unknown) return this.uncertain();
    let found: Value | undefined;
    if (holder instanceof HclObject && isPrimitive(key)) found = holder.get(String(key));
    if (Array.isArray(holder)) found = holder[toNumber(key) ?? -1];
    if (found === undefined) throw new ExpressionError();
    return found;
  }

  private index({ holder, key }: ExpressionOf<'index'>, scope: HclScope): Value {
    const prefix = prefixOf(holder, scope);
    if (prefix !== undefined && key.kind === 'literal') return scope.member(prefix, String(key.value));
    return this.step(this.of(holder, scope), this.of(key, scope));
  }

  private splat({ holder, keys }: ExpressionOf<'splat'>, scope: HclScope): Value {
    const value = this.of(holder, scope);
    if (value instanceof Unknown) return this.uncertain();
    if (value === null) return [];
    const steps = this.each(keys, scope);
    const items = itemsOf(value) ?? [value];
    return items.map((item) => steps.reduce<Value>((inner, key) => this.step(inner, key), item));
  }

  private operation({ operator, operands }: ExpressionOf<'operation'>, scope: HclScope): Value {
    return operate(operator, this.each(operands, scope)) ?? this.uncertain();
  }

  private conditional({ condition, whenTrue, whenFalse }: ExpressionOf<'conditional'>, scope: HclScope): Value {
    const isTrue = toBoolean(this.of(condition, scope));
    if (isTrue === undefined) return this.uncertain();
    return this.of(isTrue ? whenTrue : whenFalse, scope);
  }

  private attempt(expression: Expression, scope: HclScope): { readonly value: Value } | 'fails' | 'may fail' {
    const uncertainBefore = this.uncertainSteps;
    try {
      const value = this.of(expression, scope);
      return this.uncertainSteps === uncertainBefore ? { value } : 'may fail';
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      this.uncertainSteps = uncertainBefore;
      return 'fails';
    }
  }

  private firstThatWorks(choices: readonly Expression[], scope: HclScope): Value {
    for (const choice of choices) {
      const outcome = this.attempt(choice, scope);
      if (outcome === 'may fail') return NOT_KNOWN;
      if (outcome !== 'fails') return outcome.value;
    }
    throw new ExpressionError();
  }

  private call({ name, inputs, expands }: ExpressionOf<'call'>, scope: HclScope): Value {
    if (name === 'try') return expands ? this.uncertain() : this.firstThatWorks(inputs, scope);
    if (name === 'can' && inputs[0]) {
      const outcome = this.attempt(inputs[0], scope);
      return outcome === 'may fail' ? NOT_KNOWN : outcome !== 'fails';
    }
    const values = this.each(inputs, scope);
    const expanded = expands ? itemsOf(values.pop()) : [];
    if (!expanded) return this.uncertain();
    const result = FUNCTIONS.get(name)?.(...values, ...expanded);
    if (result !== undefined) return result;
    // Text that is made from a resource's attribute, as by format(), still comes from that resource.
    return this.uncertain(originsOf(values.filter((value) => value instanceof Unknown)));
  }

  private loop({ keyName, valueName, collection, key, value, condition }: ForExpression, scope: HclScope): Value {
    const pairs = pairsOf(this.of(collection, scope));
    if (!pairs) return this.uncertain();
    const kept: HclScope[] = [];
    for (const [itemKey, item] of pairs) {
      const names = keyName === undefined ? { [valueName]: item } : { [keyName]: itemKey, [valueName]: item };
      const inner = withNames(scope, names);
      const isKept = condition ? toBoolean(this.of(condition, inner)) : true;
      if (isKept === undefined) return this.uncertain();
      if (isKept) kept.push(inner);
    }
    if (!key) return kept.map((inner) => this.of(value, inner));
    return this.object(kept.map((inner) => this.each([key, value], inner)));
  }
}

/** Terraform has made a plan of it, so a failure here is in a branch that it does not take, or is this code's own. */
export function expressionValue(expression: Expression, scope: HclScope): Value {
  try {
    return new Evaluator().of(expression, scope);
  } catch (error) {
    if (error instanceof ExpressionError) return NOT_KNOWN;
    throw error;
  }
}

/** The blocks that a nested block stands for, or undefined if their number is not known. */
function expand(block: Block, scope: HclScope): Value[] | undefined {
  if (block.type !== 'dynamic') return [blockValue(block, scope)];
  const collection = block.attributes.get('for_each');
  const content = block.blocks.find(({ type }) => type === 'content');
  if (!collection || !content) return undefined;
  const iterator = block.attributes.get('iterator')?.expression;
  const name = iterator?.kind === 'name' ? iterator.name : generatedType(block);
  return pairsOf(expressionValue(collection.expression, scope))?.map(([key, value]) => {
    const item = new HclObject(Object.entries({ key, value }));
    return blockValue(content, withNames(scope, { [name]: item }));
  });
}

function listOf(blocks: readonly Block[], scope: HclScope): Value {
  const expanded = blocks.map((block) => expand(block, scope));
  return expanded.every((values) => values !== undefined) ? expanded.flat() : NOT_KNOWN;
}

/** In the shape that a plan gives it: each type of nested block is a list. */
export function blockValue({ attributes, blocks }: Block, scope: HclScope): HclObject {
  const fields = new Map<string, () => Value>();
  for (const [name, { expression }] of attributes) fields.set(name, () => expressionValue(expression, scope));
  for (const [type, ofType] of groupBy(blocks, generatedType)) fields.set(type, () => listOf(ofType, scope));
  return new HclObject(fields);
}
