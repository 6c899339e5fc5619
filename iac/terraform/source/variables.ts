// The values of a module's variables: what is given, or the default, converted to the variable's type.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readLinkedText } from '../../text/text';
import type { Budget } from '../hcl/budget';
import { openList, someItemsOf, toSet } from '../hcl/holes';
import { emptyScope, expressionValue } from '../hcl/interpreter';
import { parseJsonVariables } from '../hcl/json-syntax';
import { parseHcl } from '../hcl/parser';
import { type Attribute, type Block, type Expression, literalIn } from '../hcl/syntax';
import { HclObject, isPrimitive, NOT_KNOWN, toBoolean, toNumber, Unknown, type Value } from '../hcl/value';
import { type Folder, namesIn, shownPath, variableFilesIn } from './folder';

function toPrimitive(value: Value, type: string): Value | undefined {
  if (type === 'string') return isPrimitive(value) ? String(value) : undefined;
  if (type === 'number') return toNumber(value);
  return type === 'bool' ? toBoolean(value) : value;
}

function toAttribute(value: Value | undefined, type: Expression, budget: Budget): Value {
  const isOptional = type.kind === 'call' && type.name === 'optional';
  if (!isOptional) return value === undefined ? NOT_KNOWN : convert(value, type, budget);
  const [inner, fallback] = type.inputs;
  if (value !== undefined && value !== null) return convert(value, inner, budget);
  return fallback ? convert(expressionValue(fallback, emptyScope(budget)), inner, budget) : null;
}

function toObject(value: Value, shape: Expression | undefined, budget: Budget): Value | undefined {
  if (!(value instanceof HclObject) || shape?.kind !== 'object') return undefined;
  const fields = shape.entries.map(([key, type]): [string, () => Value] => {
    const name = key.kind === 'literal' ? String(key.value) : '';
    return [name, () => toAttribute(value.get(name), type, budget)];
  });
  return new HclObject(fields);
}

function toCollection(value: Value, kind: string, inner: Expression | undefined, budget: Budget): Value | undefined {
  if (kind === 'object') return toObject(value, inner, budget);
  if (kind === 'map' && value instanceof HclObject) {
    return new HclObject(value.entries().map(([name, item]) => [name, convert(item, inner, budget)]));
  }
  if (!['list', 'set', 'tuple'].includes(kind)) return undefined;
  const items = someItemsOf(value)?.map((item) => (kind === 'tuple' ? item : convert(item, inner, budget)));
  if (items && value instanceof Unknown) return openList(items);
  return items && kind === 'set' ? toSet(budget.spendOn(items)) : items;
}

function convert(value: Value, type: Expression | undefined, budget: Budget): Value {
  budget.spend(1);
  if (value === null || (value instanceof Unknown && !value.clues.items)) return value;
  let converted: Value | undefined = value;
  if (type?.kind === 'name') converted = toPrimitive(value, type.name);
  if (type?.kind === 'call') converted = toCollection(value, type.name, type.inputs[0], budget);
  return converted ?? new Unknown(['converted', value]);
}

/** A sensitive value is left unknown, so that no report can show it. */
export const isMarkedSensitive = (block: Block): boolean =>
  block.attributes.has('sensitive') && literalIn(block, 'sensitive') !== false;

const unknownVariable = ({ labels }: Block, ...from: Value[]): Unknown => new Unknown(['var', ...labels, ...from]);

/** `given` is what the caller passes, if anything. */
export function variableValue(variable: Block, given: Value | undefined, budget: Budget): Value {
  const fallback = variable.attributes.get('default');
  const takesDefault = given === undefined || (given === null && literalIn(variable, 'nullable') === false);
  const value = takesDefault ? fallback && expressionValue(fallback.expression, emptyScope(budget)) : given;
  if (value === undefined) return unknownVariable(variable);
  if (isMarkedSensitive(variable)) return unknownVariable(variable, value);
  return convert(value, variable.attributes.get('type')?.expression, budget);
}

export const variablesOf = ({ blocks }: Folder): Block[] =>
  [...blocks.values()].filter(({ type }) => type === 'variable');

function valuesIn(file: string): ReadonlyMap<string, Attribute> {
  const text = readLinkedText(file) ?? '';
  return file.endsWith('.json') ? parseJsonVariables(text, file) : parseHcl(text, file).attributes;
}

/** Whether something that is not read gives the root its values: a file for -var-file, or the caller of a shared module. */
function hasValuesFromElsewhere({ path }: Folder): boolean {
  if (shownPath(path).split('/').includes('modules')) return true;
  const inner = readdirSync(path, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  const folders = [path, ...inner.map(({ name }) => join(path, name))];
  const files = folders.flatMap(namesIn).filter((name) => /\.tfvars(\.json)?$/.test(name));
  return files.length > variableFilesIn(path).length;
}

/** What a root is given with no plan. An empty default stands for a value that a deploy passes in, such as an image's tag. */
export function rootInputs(root: Folder, budget: Budget): HclObject {
  const emptyDefaults: unknown[] = hasValuesFromElsewhere(root) ? ['', null] : [''];
  const inputs = new Map<string, Value | (() => Value)>();
  for (const variable of variablesOf(root)) {
    if (emptyDefaults.includes(literalIn(variable, 'default'))) {
      inputs.set(variable.labels.join(), unknownVariable(variable));
    }
  }
  for (const [name, { expression }] of variableFilesIn(root.path).flatMap((file) => [...valuesIn(file)])) {
    inputs.set(name, () => expressionValue(expression, emptyScope(budget)));
  }
  return new HclObject(inputs);
}
