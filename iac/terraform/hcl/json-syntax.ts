// From a .tf.json or .tfvars.json file to the blocks and attributes that the native syntax would give.
import type { Location } from '../../../core/findings/finding';
import { asObject, asObjects, isObject, type Json, type JsonObject } from '../../../core/util/json';
import { parseJson } from '../../text/json';
import { parseTemplate } from './parser';
import { type Attribute, type Block, type Expression, literal } from './syntax';

const LABEL_COUNTS = new Map(Object.entries({ resource: 2, data: 2, module: 1, variable: 1, output: 1, locals: 0 }));

/** Only a provider's schema tells a map from a nested block. These are the maps of the resources that are read. */
const MAPS = new Set([
  'driver_opts',
  'for_each',
  'input_paths',
  'labels',
  'options',
  'properties',
  'tags',
  'triggers',
  'vars',
]);

const COMMENT = '//';

const membersOf = (object: Json): [string, Json][] =>
  Object.entries(asObject(object)).flatMap(([name, value = null]) => (name === COMMENT ? [] : [[name, value]]));

/** Wherever an object may stand, so may a list of them. */
const objectsOf = (json: Json): JsonObject[] => (isObject(json) ? [json] : asObjects(json));

function toExpression(json: Json, fromText: (text: string) => Expression): Expression {
  if (typeof json === 'string') return fromText(json);
  if (Array.isArray(json)) return { kind: 'list', items: json.map((item) => toExpression(item, fromText)) };
  if (!isObject(json)) return literal(json);
  const entries = Object.entries(json).map(
    ([key, value = null]) => [fromText(key), toExpression(value, fromText)] as const,
  );
  return { kind: 'object', entries };
}

function attributeOf(blockType: string, name: string, json: Json): Expression {
  const isWrittenAsExpression = (blockType === 'variable' && name === 'type') || name === 'iterator';
  if (isWrittenAsExpression && typeof json === 'string') return parseTemplate(`\${${json}}`);
  return toExpression(json, blockType === 'variable' ? literal : parseTemplate);
}

function toBlock(type: string, labels: readonly string[], body: JsonObject, location: Location): Block {
  const takesBlocks = !['locals', 'module', 'output', 'variable'].includes(type);
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  for (const [name, json] of membersOf(body)) {
    if (takesBlocks && name === 'dynamic') {
      for (const [label, inner] of objectsOf(json).flatMap(membersOf)) {
        blocks.push(...objectsOf(inner).map((one) => toBlock(name, [label], one, location)));
      }
    } else if (takesBlocks && !MAPS.has(name) && objectsOf(json).length > 0) {
      blocks.push(...objectsOf(json).map((one) => toBlock(name, [], one, location)));
    } else {
      attributes.set(name, { expression: attributeOf(type, name, json), location });
    }
  }
  return { type, labels, attributes, blocks, location };
}

/** Finds the lines of keys, which are asked for in the order of the text. */
class LineFinder {
  private position = 0;
  private line = 1;

  constructor(private readonly text: string) {}

  lineOf(key: string): number {
    const pattern = new RegExp(`"${key.replace(/\W/g, '.')}"\\s*:\\s*[[{]`, 'g');
    pattern.lastIndex = this.position;
    const found = pattern.exec(this.text)?.index ?? this.position;
    this.line += this.text.slice(this.position, found).split('\n').length - 1;
    this.position = found;
    return this.line;
  }
}

export function parseJsonConfiguration(text: string, file: string): Block[] {
  const lines = new LineFinder(text);
  function blocksIn(type: string, labels: readonly string[], json: Json): Block[] {
    const location = { file, line: lines.lineOf(labels.at(-1) ?? type) };
    if (labels.length === LABEL_COUNTS.get(type)) {
      return objectsOf(json).map((body) => toBlock(type, labels, body, location));
    }
    return objectsOf(json)
      .flatMap(membersOf)
      .flatMap(([label, inner]) => blocksIn(type, [...labels, label], inner));
  }
  const members = parseJson(text, file).flatMap(objectsOf).flatMap(membersOf);
  return members.flatMap(([type, json]) => (LABEL_COUNTS.has(type) ? blocksIn(type, [], json) : []));
}

export function parseJsonVariables(text: string, file: string): Map<string, Attribute> {
  const location = { file, line: 1 };
  const members = parseJson(text, file).flatMap(membersOf);
  return new Map(members.map(([name, json]) => [name, { expression: toExpression(json, literal), location }]));
}
