// Writes out each Fn::ForEach, as the AWS::LanguageExtensions transform does.
import { asList, asObject, isObject, type Json, type JsonObject, own } from '../../core/util/json';
import { FileError } from '../text/file-error';
import { someKey } from '../text/json';
import { callIn, knownScalar, LOOP_PREFIX } from './calls';
import { Resolver } from './intrinsics';

/** CloudFormation's limit of 1 MB holds for the result too, so no template that deploys comes near this. */
const MAX_VALUES = 1_000_000;

/** By identifier, the item that each enclosing loop is at. */
type Items = Readonly<Record<string, string>>;

function fillIn(text: string, items: Items): string {
  return text.replace(/([$&])\{(\w+)\}/g, (variable, sign: string, identifier: string) => {
    const item = knownScalar(own(items, identifier));
    if (item === undefined) return `\${${variable.slice(2)}`;
    return sign === '&' ? item.replace(/[^a-z\d]/gi, '') : item;
  });
}

class LoopWriter {
  #valuesWritten = 0;

  constructor(
    private readonly resolver: Resolver,
    private readonly file: string,
  ) {}

  /** `items` is absent outside loops. */
  write(value: Json, items?: Items): Json {
    if (items) this.#count();
    if (typeof value === 'string') return items ? fillIn(value, items) : value;
    if (Array.isArray(value)) return value.map((item) => this.write(item, items));
    if (!isObject(value)) return value;
    const [name, argument] = callIn(value) ?? [];
    const item = items && name === 'Ref' && typeof argument === 'string' ? own(items, argument) : undefined;
    return item ?? Object.fromEntries(this.#entriesOf(value, items));
  }

  #entriesOf(object: JsonObject, items: Items | undefined): [string, Json][] {
    return Object.entries(object).flatMap(([key, value = null]): [string, Json][] => {
      if (key.startsWith(LOOP_PREFIX)) return this.#entriesOfLoop(key, value, items ?? {});
      return [[items ? fillIn(key, items) : key, this.write(value, items)]];
    });
  }

  #entriesOfLoop(key: string, loop: Json, outer: Items): [string, Json][] {
    const [identifier, collection = null, body] = asList(loop);
    if (typeof identifier !== 'string' || !isObject(body)) {
      throw new FileError(
        `${this.file}, at ${key}`,
        'this loop is malformed; write it as a list of an identifier, a collection and a map',
      );
    }
    const listed = this.resolver.resolve(this.write(collection, outer));
    const known = asList(listed).flatMap((item) => knownScalar(item) ?? []);
    const passes = known.map((item) => ({ ...outer, [identifier]: item }));
    // One pass stands for all the items that are not known. In it the identifier is unknown, like a parameter.
    if (!Array.isArray(listed) || known.length < listed.length) passes.push(outer);
    return passes.flatMap((items) => {
      this.#count();
      return this.#entriesOf(body, items);
    });
  }

  #count(): void {
    if (++this.#valuesWritten <= MAX_VALUES) return;
    throw new FileError(this.file, 'its Fn::ForEach loops make more than the limit of 1 million values; split it');
  }
}

export function withoutLoops(template: JsonObject, file: string): JsonObject {
  const sections = { Conditions: template.Conditions, Resources: template.Resources, Outputs: template.Outputs };
  if (!someKey(sections, (key) => key.startsWith(LOOP_PREFIX))) return template;
  const written = new LoopWriter(new Resolver(template), file).write(sections);
  return { ...template, ...asObject(written) };
}
