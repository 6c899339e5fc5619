// How a template writes its functions.
import { asList, isObject, type Json } from '../../core/util/json';
import { isUnknown } from '../../core/util/unknown';
import { someKey } from '../text/json';

export const LOOP_PREFIX = 'Fn::ForEach::';
/** A macro, such as AWS::Include. It may add anything to the object that holds it. */
export const MACRO = 'Fn::Transform';

export function callIn(value: Json | undefined): [name: string, argument: Json] | undefined {
  if (!isObject(value)) return undefined;
  const [name, ...others] = Object.keys(value);
  if (name === undefined || others.length > 0) return undefined;
  if (name !== 'Ref' && !name.startsWith('Fn::')) return undefined;
  return [name, value[name] ?? null];
}

export function ifIn(value: Json): { condition: Json; whenTrue: Json; whenFalse: Json } | undefined {
  const [name, argument] = callIn(value) ?? [];
  if (name !== 'Fn::If') return undefined;
  const [condition = null, whenTrue = null, whenFalse = null] = asList(argument);
  return { condition, whenTrue, whenFalse };
}

export const hasMacro = (value: Json): boolean => someKey(value, (key) => key === MACRO);

/** A scalar as text, which may be unknown. */
export const scalarText = (value: Json | undefined): string | undefined =>
  value === undefined || typeof value === 'object' ? undefined : String(value);

export const knownScalar = (value: Json | undefined): string | undefined =>
  isUnknown(value) ? undefined : scalarText(value);

/** The name of a resource, parameter or condition. A loop builds it with Fn::Sub. */
export function nameIn(value: Json | undefined): string | undefined {
  const [name, argument] = callIn(value) ?? [];
  return scalarText(name === 'Fn::Sub' ? argument : value);
}
