// HCL's operators. Each gives undefined when it cannot tell.
import { mayBeEqual } from '../../../core/util/unknown';
import { hasKnownSize, identityOf, isPresent } from './holes';
import { valueToJson } from './json';
import { childrenOf, isPrimitive, isWhollyKnown, NOT_KNOWN, toBoolean, toNumber, Unknown, type Value } from './value';

const ON_NUMBERS = new Map<string, (a: number, b: number) => Value>([
  ['+', (a, b) => a + b],
  ['-', (a, b) => a - b],
  ['*', (a, b) => a * b],
  ['/', (a, b) => (b === 0 ? NOT_KNOWN : a / b)],
  ['%', (a, b) => (b === 0 ? NOT_KNOWN : a % b)],
  ['<', (a, b) => a < b],
  ['<=', (a, b) => a <= b],
  ['>', (a, b) => a > b],
  ['>=', (a, b) => a >= b],
]);

/** Whether what is known of `hole` shows that it is not `other`. */
function cannotBe(hole: Value, other: Value): boolean {
  if (!(hole instanceof Unknown)) return false;
  if (other === null) return isPresent(hole) || hole.clues.parts !== undefined;
  if (other === '') return isPresent(hole);
  const text = hole.clues.parts && valueToJson(hole);
  return typeof text === 'string' && typeof other === 'string' && !mayBeEqual(text, other);
}

/** Terraform also compares the types of collections, which are not kept here. So it can only tell that two differ. */
function areEqual(a: Value, b: Value): boolean | undefined {
  if (cannotBe(a, b) || cannotBe(b, a)) return false;
  if (a instanceof Unknown || b instanceof Unknown) return undefined;
  if (a === null || b === null || isPrimitive(a) || isPrimitive(b)) return a === b;
  if (childrenOf(a).length !== childrenOf(b).length && hasKnownSize(a) && hasKnownSize(b)) return false;
  return isWhollyKnown([a, b]) && identityOf(a) !== identityOf(b) ? false : undefined;
}

const not = (value: boolean | undefined): boolean | undefined => (value === undefined ? undefined : !value);

/** `decisive` is the value with which one side settles it: false for `&&`, true for `||`. */
export function logical(sides: readonly Value[], decisive: boolean): boolean | undefined {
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
