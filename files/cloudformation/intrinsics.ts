// CloudFormation's functions. What they give is known only at deploy time, unless all of it is literal.
import {
  asList,
  asObject,
  digest,
  isObject,
  type Json,
  type JsonObject,
  leaves,
  mapValues,
  own,
} from '../../core/util/json';
import { unknownFrom } from '../../core/util/unknown';

function callIn(value: Json | undefined): [name: string, argument: Json] | undefined {
  const [first, ...others] = isObject(value) ? Object.entries(value) : [];
  return first && others.length === 0 && /^(Ref$|Fn::)/.test(first[0]) ? [first[0], first[1] ?? null] : undefined;
}

export function isNoValue(value: Json): boolean {
  const [name, argument] = callIn(value) ?? [];
  return name === 'Ref' && argument === 'AWS::NoValue';
}

/** The logical ids, parameters, conditions and mappings that an expression may name. */
export const namesIn = (expression: Json | undefined): string[] =>
  leaves(expression).flatMap((text) => [
    text.split('.')[0] ?? '',
    ...[...text.matchAll(/\$\{(\w+)/g)].map(([, name = '']) => name),
  ]);

/** Stands in text for a part that is not known, the way that an input template does. */
const GAP = '<unknown>';

/** The text that Fn::Join and Fn::Sub make, with a gap for each part that is not literal. */
function textOf(value: Json | undefined): string {
  if (value !== undefined && typeof value !== 'object') return String(value);
  const [name, argument] = callIn(value) ?? [];
  const [first, second] = Array.isArray(argument) ? argument : [argument];
  if (name === 'Fn::Join' && typeof first === 'string' && Array.isArray(second))
    return asList(second).map(textOf).join(first);
  if (name !== 'Fn::Sub' || typeof first !== 'string') return GAP;
  return first.replace(/\$\{([^}]*)\}/g, (_, variable: string) =>
    variable.startsWith('!') ? `\${${variable.slice(1)}}` : textOf(own(asObject(second), variable)),
  );
}

/** Launchers' properties that say something even with gaps in them. */
const READ_WITH_GAPS = new Set(['Input', 'InputTemplate', 'Arn']);

/** Two templates' expressions are the same value only if what they name is declared alike. */
function meaningOf(expression: Json, template: JsonObject): string {
  const declared = new Map<string, unknown>();
  for (const names = namesIn(expression); names.length > 0;) {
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
  const call = callIn(value);
  if (!call) return mapValues(value, (inner, name) => resolve(inner, template, name));
  if (isNoValue(value)) return undefined;
  const text = textOf(value);
  return !text.includes(GAP) || (text !== GAP && READ_WITH_GAPS.has(key))
    ? text
    : unknownFrom(meaningOf(value, template));
}
