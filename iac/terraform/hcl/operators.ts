// HCL's operators. Each gives undefined when it cannot tell.
import { equal } from '../../../core/util/json';
import { isPrimitive, toBoolean, toNumber, Unknown, unknownsIn, type Value, valueToJson } from './value';

const ON_NUMBERS = new Map<string, (a: number, b: number) => Value>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => a / b],
  ['%', (a, b) => a % b],
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
]);

/** Terraform also compares the types of collections, which are not kept here. So it can only tell that two differ. */
function areEqual(a: Value, b: Value): boolean | undefined {
  if (a instanceof Unknown || b instanceof Unknown) return undefined;
  if (a === null || b === null || isPrimitive(a) || isPrimitive(b)) return a === b;
  if (unknownsIn([a, b]).length > 0) return undefined;
  return equal(valueToJson(a), valueToJson(b)) ? undefined : false;
}

const not = (value: boolean | undefined): boolean | undefined => (value === undefined ? undefined : !value);

/** `decisive` is the value with which one side settles it: false for `&&`, true for `||`. */
function logical(sides: readonly Value[], decisive: boolean): boolean | undefined {
  const values = sides.map(toBoolean);
  if (values.includes(decisive)) return decisive;
  return values.includes(undefined) ? undefined : !decisive;
}

export function operate(operator: string, operands: readonly Value[]): Value | undefined {
  const [left = null, right = null] = operands;
  if (operator === '!') return not(toBoolean(left));
  if (operator === '==') return areEqual(left, right);
  if (operator === '!=') return not(areEqual(left, right));
  if (operator === '&&' || operator === '||') return logical(operands, operator === '||');
  const isNegation = operands.length === 1;
  const [a, b] = (isNegation ? [0, left] : operands).map(toNumber);
  return a === undefined || b === undefined ? undefined : ON_NUMBERS.get(operator)?.(a, b);
}
