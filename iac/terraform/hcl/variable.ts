// A variable's value, as its declared type makes it: converted, with optional attributes filled in and others dropped.
import { expressionValue, type HclScope } from './interpreter';
import { type Block, type Expression, literalIn } from './syntax';
import { HclObject, isPrimitive, itemsOf, NOT_KNOWN, toBoolean, toNumber, toSet, Unknown, type Value } from './value';

const NO_SCOPE: HclScope = { names: new Map(), member: () => NOT_KNOWN };

function toPrimitive(value: Value, type: string): Value | undefined {
  if (type === 'string') return isPrimitive(value) ? String(value) : undefined;
  if (type === 'number') return toNumber(value);
  return type === 'bool' ? toBoolean(value) : value;
}

function toAttribute(value: Value | undefined, type: Expression): Value {
  if (type.kind !== 'call' || type.name !== 'optional') return value === undefined ? NOT_KNOWN : convert(value, type);
  const [inner, fallback] = type.inputs;
  if (value !== undefined && value !== null) return convert(value, inner);
  return fallback ? convert(expressionValue(fallback, NO_SCOPE), inner) : null;
}

function toObject(value: Value, shape: Expression | undefined): Value | undefined {
  if (!(value instanceof HclObject) || shape?.kind !== 'object') return undefined;
  const fields = shape.entries.map(([key, type]): [string, () => Value] => {
    const name = key.kind === 'literal' ? String(key.value) : '';
    return [name, () => toAttribute(value.get(name), type)];
  });
  return new HclObject(fields);
}

function toCollection(value: Value, kind: string, inner: Expression | undefined): Value | undefined {
  if (kind === 'object') return toObject(value, inner);
  if (kind === 'map' && value instanceof HclObject) {
    return new HclObject(value.entries().map(([name, item]) => [name, convert(item, inner)]));
  }
  if (kind !== 'list' && kind !== 'set') return undefined;
  const items = itemsOf(value)?.map((item) => convert(item, inner));
  return items && kind === 'set' ? toSet(items) : items;
}

function convert(value: Value, type: Expression | undefined): Value {
  if (!type || value === null || value instanceof Unknown) return value;
  if (type.kind === 'name') return toPrimitive(value, type.name) ?? NOT_KNOWN;
  if (type.kind === 'call') return toCollection(value, type.name, type.inputs[0]) ?? NOT_KNOWN;
  return NOT_KNOWN;
}

/** A sensitive value is left unknown, so that no report can show it. */
export const isMarkedSensitive = (block: Block): boolean =>
  block.attributes.has('sensitive') && literalIn(block, 'sensitive') !== false;

/** `given` is what the caller passes, if anything. */
export function variableValue(variable: Block, given: Value | undefined): Value {
  if (isMarkedSensitive(variable)) return NOT_KNOWN;
  const type = variable.attributes.get('type')?.expression;
  const isRefusedNull = given === null && literalIn(variable, 'nullable') === false;
  if (given !== undefined && !isRefusedNull) return convert(given, type);
  const fallback = variable.attributes.get('default');
  return fallback ? convert(expressionValue(fallback.expression, NO_SCOPE), type) : NOT_KNOWN;
}
