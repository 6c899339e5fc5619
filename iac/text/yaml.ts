import { type Document, isAlias, isMap, isNode, isScalar, isSeq, parseAllDocuments, visit, YAMLMap } from 'yaml';
import type { Json } from '../../core/util/json';
import { FileError, placeIn } from './file-error';
import { isTooDeep, TOO_DEEP } from './json';
import { hasMoreTokensThan, withContinuationsIndented } from './yaml-text';

/** CloudFormation itself takes 1 MB. */
const MAX_CHARACTERS = 16 * 1024 * 1024;
/** The parser needs up to a kilobyte of memory for each. */
const MAX_TOKENS = 2_000_000;
const MAX_ALIASES = 10_000;

/** Turns `!Ref x` into `{Ref: x}`, and keeps `1.10` or `007` as written, since as a number it would equal `1.1` or `7`. */
function keepMeaning(document: Document): void {
  visit(document, (_, node) => {
    if (!isScalar(node) && !isMap(node) && !isSeq(node)) return undefined;
    if (isScalar(node) && typeof node.value === 'number' && String(node.value) !== node.source) {
      node.value = node.source;
    }
    const name = /^!(\w+)$/.exec(node.tag ?? '')?.[1];
    if (name === undefined) return undefined;
    const call = new YAMLMap();
    call.anchor = node.anchor;
    node.anchor = undefined;
    node.tag = undefined;
    const key = name === 'Ref' || name === 'Condition' ? name : `Fn::${name}`;
    call.set(key, node);
    return call;
  });
}

/** Resolving aliases takes time that grows with the square of their number. */
function countAliases(document: Document): number {
  let count = 0;
  visit(document, (_, node) => {
    if (isAlias(node) || (isNode(node) && node.anchor)) count++;
  });
  return count;
}

function toJson(document: Document, text: string, file: string): Json {
  const [error] = document.errors;
  if (error) {
    // The library's message quotes the line.
    const problem =
      error.code === 'RESOURCE_EXHAUSTION'
        ? TOO_DEEP
        : `neither JSON nor valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')}); correct the syntax at that position`;
    throw new FileError(placeIn(file, text, error.pos[0]), problem);
  }
  if (countAliases(document) > MAX_ALIASES) {
    throw new FileError(
      file,
      `more than ${MAX_ALIASES} YAML anchors and aliases; replace the aliases with their values`,
    );
  }
  keepMeaning(document);
  const value = document.toJS({ maxAliasCount: MAX_ALIASES }) as Json;
  if (isTooDeep(value)) throw new FileError(file, TOO_DEEP);
  return value;
}

export function parseYaml(written: string, file: string): Json[] {
  if (written.length > MAX_CHARACTERS) {
    throw new FileError(file, 'larger than the limit of 16 MB for YAML; save it as JSON');
  }
  if (hasMoreTokensThan(written, MAX_TOKENS)) {
    throw new FileError(
      file,
      'over the limit of 2 million keys, values and punctuation marks for YAML; save it as JSON',
    );
  }
  const text = withContinuationsIndented(written);
  try {
    // Checking that keys are unique takes quadratic time. The last wins, as in JSON.
    const documents = parseAllDocuments(text, {
      merge: true,
      uniqueKeys: false,
      prettyErrors: false,
      logLevel: 'silent',
      schema: 'core',
      resolveKnownTags: false,
    });
    return documents.map((document) => toJson(document, text, file)).filter((value) => value !== null);
  } catch (error) {
    if (error instanceof FileError) throw error;
    if (error instanceof RangeError) throw new FileError(file, TOO_DEEP);
    throw new FileError(
      file,
      `a YAML alias has no anchor or is not a map to merge, or the aliases expand more than ${MAX_ALIASES} times; correct the aliases, or replace them with their values`,
    );
  }
}
