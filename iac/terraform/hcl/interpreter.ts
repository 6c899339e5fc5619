// Evaluates expressions and blocks. What cannot be known is a hole in the result, and is never guessed.
import { groupBy } from '../../../core/util/collections';
import type { Budget } from './budget';
import { COLLECTION_FUNCTIONS } from './collection-functions';
import { anyOf, either, joinPieces, openList, optionalField, turnsOf } from './holes';
import { operate } from './operators';
import { type Block, type Expression, type ForExpression, generatedType } from './syntax';
import { TEXT_FUNCTIONS } from './text-functions';
import {
  childrenOf,
  cluesOf,
  ExpressionError,
  type HclFunction,
  HclObject,
  isPrimitive,
  itemsOf,
  NOT_KNOWN,
  toBoolean,
  toNumber,
  Unknown,
  type Value,
} from './value';

const FUNCTIONS = new Map(Object.entries({ ...COLLECTION_FUNCTIONS, ...TEXT_FUNCTIONS }));

const SHALLOW_FUNCTIONS = new Set(['concat', 'contains', 'element', 'keys', 'merge', 'values']);

export interface HclScope {
  /** Those of a `for`, a `dynamic` block or a template file. */
  readonly names: ReadonlyMap<string, Value>;
  /** Gives `local.x`, `var.x`, `TYPE.x` and the like. */
  readonly member: (name: string, member: string) => Value;
  /** The functions that read files. */
  readonly functions?: ReadonlyMap<string, HclFunction>;
  readonly budget: Budget;
}

/** For an expression that may refer to nothing, such as a variable's default. */
export const emptyScope = (budget: Budget): HclScope => ({ names: new Map(), member: () => NOT_KNOWN, budget });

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

/** What one turn of a `for` gives. `doubt` is set if it may not be there. */
interface Row {
  readonly key: Value;
  readonly value: Value;
  readonly doubt?: Value;
}

function listOfRows(rows: readonly Row[]): Value {
  const items = rows.map(({ value, doubt }) => (doubt === undefined ? value : new Unknown([doubt, value])));
  return rows.some(({ doubt }) => doubt !== undefined) ? openList(items) : items;
}

function objectOfRows(rows: readonly Row[], isGrouped = false): Value {
  if (!rows.every(({ key }) => isPrimitive(key))) {
    const all = rows.flatMap(({ key, value, doubt = null }) => [key, value, doubt]);
    return new Unknown(all, { isPresent: true });
  }
  const fields = [...groupBy(rows, ({ key }) => (isPrimitive(key) ? String(key) : ''))].map(
    ([name, alike]): [string, Value] => {
      const { value, doubt } = alike.at(-1) ?? alike[0];
      const isSure = alike.some((row) => row.doubt === undefined);
      if (isGrouped) return [name, isSure ? listOfRows(alike) : optionalField(listOfRows(alike))];
      return [name, doubt === undefined ? value : optionalField(doubt, value)];
    },
  );
  return new HclObject(fields);
}

class Evaluator {
  /** Steps so far that may fail at apply, for all that is known. `try` may or may not choose an expression that has one. */
  private uncertainSteps = 0;
  /** How many `try` and `can` calls are waiting for an error. */
  private attempts = 0;

  /** Outside `try`, a failure is a hole. It may be in a branch that is not taken, or come of a default that is not used. */
  of(expression: Expression, scope: HclScope): Value {
    scope.budget.spend(1);
    try {
      return this.valueOf(expression, scope);
    } catch (error) {
      if (!(error instanceof ExpressionError) || this.attempts > 0) throw error;
      return new Unknown(['failure', JSON.stringify(expression)]);
    }
  }

  private valueOf(expression: Expression, scope: HclScope): Value {
    switch (expression.kind) {
      case 'literal':
        return expression.value;
      case 'name':
        return this.name(expression.name, scope);
      case 'template':
        return this.template(expression, scope);
      case 'list':
        return this.each(expression.items, scope);
      case 'object':
        return objectOfRows(expression.entries.map(([key, value]) => this.row(key, value, scope)));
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
        return this.uncertain(expression.text);
    }
  }

  private each(expressions: readonly Expression[], scope: HclScope): Value[] {
    return expressions.map((expression) => this.of(expression, scope));
  }

  private row(key: Expression | undefined, value: Expression, scope: HclScope): Row {
    return { key: key ? this.of(key, scope) : null, value: this.of(value, scope) };
  }

  private uncertain(...from: Value[]): Unknown {
    this.uncertainSteps++;
    return new Unknown(from);
  }

  private name(name: string, { names }: HclScope): Value {
    return names.has(name) ? (names.get(name) ?? null) : this.uncertain('name', name);
  }

  private template({ parts }: ExpressionOf<'template'>, scope: HclScope): Value {
    const values = this.each(parts, scope);
    if (values.length === 1) return values[0] ?? null;
    // A null that is a variable's default spoils only its own place.
    const pieces = this.attempts > 0 ? values : values.map((value) => value ?? new Unknown([null]));
    return joinPieces(scope.budget.spendOn(pieces));
  }

  private step(holder: Value, key: Value, scope: HclScope): Value {
    const { member, mayBeAbsent } = cluesOf(holder);
    if (member && !mayBeAbsent) return member(key);
    if (holder instanceof Unknown || key instanceof Unknown) {
      const hole = this.uncertain('step', holder, key);
      if (holder instanceof Unknown) return member?.(key) ?? hole;
      return anyOf(key, childrenOf(scope.budget.spendOn(holder)));
    }

    let found: Value | undefined;
    if (holder instanceof HclObject && isPrimitive(key)) found = holder.get(String(key));
    if (Array.isArray(holder)) found = holder[toNumber(key) ?? -1];
    if (found === undefined) throw new ExpressionError();
    return cluesOf(found).mayBeAbsent && !cluesOf(found).member ? this.uncertain(found) : found;
  }

  private index({ holder, key }: ExpressionOf<'index'>, scope: HclScope): Value {
    const prefix = prefixOf(holder, scope);
    if (prefix !== undefined && key.kind === 'literal') return scope.member(prefix, String(key.value));
    return this.step(this.of(holder, scope), this.of(key, scope), scope);
  }

  private splat({ holder, keys }: ExpressionOf<'splat'>, scope: HclScope): Value {
    const value = this.of(holder, scope);
    if (value === null) return [];
    const steps = this.each(keys, scope);
    const { member, mayBeAbsent } = cluesOf(value);
    const isOneItem = value instanceof Unknown ? member && !mayBeAbsent : !itemsOf(value);
    const rows = turnsOf(isOneItem ? [value] : value).map(({ key, value: item, isSure }) => ({
      key,
      value: steps.reduce((inner, step) => this.step(inner, step, scope), item),
      doubt: isSure ? undefined : key,
    }));
    scope.budget.spend(rows.length);
    return listOfRows(rows);
  }

  private operation({ operator, operands }: ExpressionOf<'operation'>, scope: HclScope): Value {
    const values = this.each(operands, scope);
    if (!values.includes(null)) scope.budget.spendOn(values);
    return operate(operator, values) ?? this.uncertain(operator, ...values);
  }

  private conditional({ condition, whenTrue, whenFalse }: ExpressionOf<'conditional'>, scope: HclScope): Value {
    const decision = this.of(condition, scope);
    const isTrue = toBoolean(decision);
    if (isTrue !== undefined) return this.of(isTrue ? whenTrue : whenFalse, scope);
    const first = scope.budget.spendOn(this.perhaps(() => this.of(whenTrue, scope)));
    const second = scope.budget.spendOn(this.perhaps(() => this.of(whenFalse, scope)));
    return either(decision, first, second);
  }

  /** For what may never be evaluated, so that its failure is not a sure one. */
  private perhaps(evaluate: () => Value): Value {
    try {
      return evaluate();
    } catch (error) {
      if (error instanceof ExpressionError) return this.uncertain('failure');
      throw error;
    }
  }

  /** Undefined if it fails. */
  private attempt(expression: Expression, scope: HclScope): { value: Value; mayFail: boolean } | undefined {
    const uncertainBefore = this.uncertainSteps;
    this.attempts++;
    try {
      const value = this.of(expression, scope);
      return { value, mayFail: this.uncertainSteps > uncertainBefore };
    } catch (error) {
      if (error instanceof ExpressionError) return undefined;
      throw error;
    } finally {
      this.attempts--;
      this.uncertainSteps = uncertainBefore;
    }
  }

  private firstThatWorks(choices: readonly Expression[], scope: HclScope): Value {
    const possible: Value[] = [];
    for (const choice of choices) {
      const outcome = this.attempt(choice, scope);
      if (outcome) possible.push(outcome.value);
      if (outcome && !outcome.mayFail) return possible.length === 1 ? outcome.value : this.anyTry(possible, scope);
    }
    this.uncertainSteps++;
    return this.anyTry(possible, scope);
  }

  private anyTry(possible: Value[], { budget }: HclScope): Value {
    return anyOf('try', budget.spendOn(possible));
  }

  private call({ name, inputs, expands }: ExpressionOf<'call'>, scope: HclScope): Value {
    if (name === 'try' && !expands) return this.firstThatWorks(inputs, scope);
    if (name === 'can' && inputs[0]) {
      const outcome = this.attempt(inputs[0], scope);
      return outcome?.mayFail ? new Unknown([name, outcome.value]) : outcome !== undefined;
    }

    const written = this.each(inputs, scope);
    const expanded = expands ? itemsOf(written.at(-1)) : [];
    if (!expanded) return this.uncertain(name, ...written);
    const values = expands ? [...written.slice(0, -1), ...expanded] : written;
    // A lookup with a known key does not go through the rest of its object.
    const isPlainLookup = name === 'lookup' && isPrimitive(values[1]);
    if (SHALLOW_FUNCTIONS.has(name)) scope.budget.spendOnItems(values);
    else if (!isPlainLookup) scope.budget.spendOn(values);

    const compute = scope.functions?.get(name) ?? FUNCTIONS.get(name);
    const result = compute && values.length >= compute.length ? compute(...values) : undefined;
    return result === undefined ? this.uncertain(name, ...values) : result;
  }

  private loop(expression: ForExpression, scope: HclScope): Value {
    const { keyName, valueName, collection, key, value, condition, isGrouped } = expression;
    const rows: Row[] = [];
    for (const turn of turnsOf(this.of(collection, scope))) {
      const names = keyName === undefined ? {} : { [keyName]: turn.key };
      const inner = withNames(scope, { ...names, [valueName]: turn.value });
      const decision = condition ? this.of(condition, inner) : true;
      const isKept = toBoolean(decision);
      if (isKept === false) continue;
      if (isKept && turn.isSure) {
        rows.push(this.row(key, value, inner));
        continue;
      }
      rows.push({
        key: key ? this.perhaps(() => this.of(key, inner)) : null,
        value: this.perhaps(() => this.of(value, inner)),
        doubt: [turn.key, decision],
      });
    }
    return key ? objectOfRows(rows, isGrouped) : listOfRows(rows);
  }
}

export const expressionValue = (expression: Expression, scope: HclScope): Value =>
  new Evaluator().of(expression, scope);

/** The blocks that a nested block stands for. */
function expand(block: Block, scope: HclScope): Row[] {
  if (block.type !== 'dynamic') return [{ key: null, value: blockValue(block, scope) }];
  const collection = block.attributes.get('for_each');
  const content = block.blocks.find(({ type }) => type === 'content');
  const values = collection ? expressionValue(collection.expression, scope) : null;
  if (!content || values === null || isPrimitive(values)) return [{ key: null, value: NOT_KNOWN, doubt: null }];

  const iterator = block.attributes.get('iterator')?.expression;
  const name = iterator?.kind === 'name' ? iterator.name : generatedType(block);
  return turnsOf(values).map(({ key, value, isSure }) => {
    scope.budget.spend(1);
    const inner = withNames(scope, { [name]: new HclObject(Object.entries({ key, value })) });
    return { key, value: blockValue(content, inner), doubt: isSure ? undefined : key };
  });
}

/** In the shape that a plan gives it: each type of nested block is a list. */
export function blockValue({ attributes, blocks }: Block, scope: HclScope): HclObject {
  const fields = new Map<string, () => Value>();
  for (const [name, { expression }] of attributes) fields.set(name, () => expressionValue(expression, scope));
  for (const [type, ofType] of groupBy(blocks, generatedType)) {
    fields.set(type, () => listOfRows(ofType.flatMap((block) => expand(block, scope))));
  }
  return new HclObject(fields);
}
