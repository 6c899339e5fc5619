// CloudFormation's functions. What they give is known only at deploy time, unless all of it is literal.
import { asObject, digest, isObject, type Json, type JsonObject, leaves, mapValues, own } from '../../core/util/json';
import { unknownFrom } from '../../core/util/unknown';

export function callIn(value: Json | undefined): [name: string, argument: Json] | undefined {
  if (!isObject(value)) return undefined;
  const [name, ...others] = Object.keys(value);
  if (name === undefined || others.length > 0) return undefined;
  if (name !== 'Ref' && !name.startsWith('Fn::')) return undefined;
  return [name, value[name] ?? null];
}

export function isNoValue(value: Json): boolean {
  const [name, argument] = callIn(value) ?? [];
  return name === 'Ref' && argument === 'AWS::NoValue';
}

/** The logical ids, parameters, conditions and mappings that an expression may name. */
export function namesIn(expression: Json | undefined): string[] {
  return leaves(expression).flatMap((text) => {
    const [beforeDot = ''] = text.split('.');
    const substituted = [...text.matchAll(/\$\{(\w+)/g)].map(([, name = '']) => name);
    return [beforeDot, ...substituted];
  });
}

/** Stands in text for a part that is not known, the way that an input template does. */
const GAP = '<unknown>';

/** The text that Fn::Join and Fn::Sub make, with what `gapFor` gives for each part that is not literal. */
export function textOf(value: Json, gapFor: (expression: Json) => string): string {
  if (typeof value !== 'object') return String(value);
  const [name, argument] = callIn(value) ?? [];
  const [first, second] = Array.isArray(argument) ? argument : [argument];
  if (name === 'Fn::Join' && typeof first === 'string' && Array.isArray(second))
    return second.map((part) => textOf(part, gapFor)).join(first);
  if (name !== 'Fn::Sub' || typeof first !== 'string') return gapFor(value);
  return first.replace(/\$\{([^}]*)\}/g, (_, variable: string) => {
    if (variable.startsWith('!')) return `\${${variable.slice(1)}}`;
    return textOf(own(asObject(second), variable) ?? { Ref: variable }, gapFor);
  });
}

/** Launchers' properties that say something even with gaps in them. */
const READ_WITH_GAPS = new Set(['Input', 'InputTemplate', 'Arn']);

/** Two templates' expressions are the same value only if what they name is declared alike. */
function meaningOf(expression: Json, template: JsonObject): string {
  const declared = new Map<string, unknown>();
  const names = namesIn(expression);
  while (names.length > 0) {
    const name = names.pop() ?? '';
    if (declared.has(name)) continue;
    const entries = [template.Parameters, template.Mappings, template.Conditions].flatMap(
      (section) => own(asObject(section), name) ?? [],
    );
    declared.set(name, entries);
    names.push(...namesIn(own(asObject(template.Conditions), name)));
  }
  return digest([expression, Object.fromEntries(declared)]);
}

export function resolve(value: Json, template: JsonObject, key = ''): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => resolve(item, template)).filter((item) => item !== undefined);
  if (!isObject(value)) return value;
  if (!callIn(value)) return mapValues(value, (inner, name) => resolve(inner, template, name));
  if (isNoValue(value)) return undefined;
  const text = textOf(value, () => GAP);
  if (!text.includes(GAP)) return text;
  if (text !== GAP && READ_WITH_GAPS.has(key)) return text;
  return unknownFrom(meaningOf(value, template));
}
