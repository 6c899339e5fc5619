// The default bus of one account: a template's rules, with their patterns and input transformers.
// moto cannot match inside a list or fill these transformers. What AWS would refuse or silently lose, this throws for.
import { isObject } from '../../core/util/json';
import { HOME } from './scope';

const MAX_PATTERN_LENGTH = 4096;
const MAX_TEMPLATE_LENGTH = 8192;
const MAX_PATHS = 100;

/** Each leaf's values, by its dotted path. A list adds no step to the path, and an empty one has no leaf. */
function leavesOf(value, path = '', leaves = new Map()) {
  if (Array.isArray(value)) for (const item of value) leavesOf(item, path, leaves);
  else if (isObject(value)) for (const [key, inner] of Object.entries(value)) leavesOf(inner, `${path}.${key}`, leaves);
  else if (value !== undefined) leaves.set(path, [...(leaves.get(path) ?? []), value]);
  return leaves;
}

/** Spells out each `$or`: the result is a list of alternatives, each a list of `[path, filters]` that must all hold. */
function alternativesOf(pattern, path = '') {
  let alternatives = [[]];
  for (const [key, inner] of Object.entries(pattern)) {
    let choices;
    if (key === '$or') choices = inner.flatMap((branch) => alternativesOf(branch, path));
    else if (Array.isArray(inner)) choices = [[[`${path}.${key}`, inner]]];
    else choices = alternativesOf(inner, `${path}.${key}`);
    alternatives = alternatives.flatMap((conditions) => choices.map((choice) => [...conditions, ...choice]));
  }
  return alternatives;
}

function passes(value, filter) {
  if (!isObject(filter)) return value === filter;
  if ('anything-but' in filter) return !passes(value, filter['anything-but']);
  const affix = filter.prefix ?? filter.suffix;
  if (affix === undefined) throw new Error(`The stand-in lacks the operator in ${JSON.stringify(filter)}`);
  if (typeof value !== 'string') return false;
  const text = isObject(affix) ? value.toLowerCase() : value;
  const wanted = isObject(affix) ? affix['equals-ignore-case'].toLowerCase() : affix;
  return 'prefix' in filter ? text.startsWith(wanted) : text.endsWith(wanted);
}

export function matchesPattern(pattern, event) {
  const leaves = leavesOf(event);
  const holds = (path, filter) => {
    if (filter?.exists !== undefined) return leaves.has(path) === filter.exists;
    return (leaves.get(path) ?? []).some((value) => passes(value, filter));
  };
  return alternativesOf(pattern).some((conditions) =>
    conditions.every(([path, filters]) => filters.some((filter) => holds(path, filter))),
  );
}

/** Takes templates whose placeholders are all in quotes. A missing path gives "", and nothing is escaped. */
export function transform({ InputPathsMap, InputTemplate }, event) {
  return InputTemplate.replace(/"?<([^>]+)>"?/g, (placeholder, name) => {
    if (placeholder !== `"<${name}>"` || !InputPathsMap[name]) throw new Error(`Cannot fill ${placeholder}`);
    const steps = InputPathsMap[name].match(/[\w-]+/g);
    const value = steps.reduce((outer, step) => outer?.[step], event) ?? '';
    if (typeof value === 'object') throw new Error(`${placeholder} is a list or an object, which loses the event`);
    return `"${value}"`;
  });
}

function checkRule({ EventPattern, Targets }) {
  if (JSON.stringify(EventPattern).length > MAX_PATTERN_LENGTH) throw new Error('The pattern is too long');
  for (const conditions of alternativesOf(EventPattern)) {
    const paths = new Set(conditions.map(([path]) => path));
    if (paths.size < conditions.length) throw new Error('The pattern names a field twice, and only one would count');
  }
  for (const { InputTransformer } of Targets.filter((target) => target.InputTransformer)) {
    if (InputTransformer.InputTemplate.length > MAX_TEMPLATE_LENGTH) throw new Error('The template is too long');
    if (Object.keys(InputTransformer.InputPathsMap).length > MAX_PATHS) throw new Error('There are too many paths');
  }
}

export class FakeEventBus {
  /** Takes the `Resources` of a CloudFormation template. Their conditions are taken to hold. */
  constructor(resources, account = HOME.account) {
    const withClient = (_, value) => (value?.Ref === 'AWS::AccountId' ? account : value);
    this.rules = Object.values(JSON.parse(JSON.stringify(resources), withClient))
      .filter(({ Type, Properties }) => Type === 'AWS::Events::Rule' && Properties.EventPattern)
      .map(({ Properties }) => Properties);
    for (const rule of this.rules) checkRule(rule);
  }

  /** What each target is sent. `arn` is as the template has it, such as an `Fn::GetAtt`. */
  put(event) {
    return this.rules
      .filter(({ EventPattern }) => matchesPattern(EventPattern, event))
      .flatMap(({ Targets }) => Targets)
      .map(({ Arn, InputTransformer }) => ({
        arn: Arn,
        body: InputTransformer ? transform(InputTransformer, event) : JSON.stringify(event),
      }));
  }
}
