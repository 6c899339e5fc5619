// The CloudFormation under `resources:` in a Serverless Framework file. Its variables are resolved where the files plainly give
// them. Each of the others becomes a parameter of the template, and so an unknown value.
import { dirname, join } from 'node:path';
import { groupBy, remember } from '../core/util/collections';
import {
  asObject,
  digest,
  isObject,
  type Json,
  type JsonObject,
  mapValues,
  own,
  stableJson,
  tryParse,
} from '../core/util/json';
import { scalarText } from './cloudformation/calls';
import { isTemplate, readTemplate } from './cloudformation/template';
import type { LinkedContents } from './linked-files';
import { holdsEcs, joinContents } from './model/contents';
import { FileError } from './text/file-error';
import { projectTest } from './text/project';
import { parseDocuments } from './text/template';
import { readLinkedText } from './text/text';

/** `source:address` or `file(path)`. `${AWS::Region}` and `${Bucket.Arn}` are left for Fn::Sub. */
const VARIABLE = /^\s*(?!AWS::)([\w.-]+(\([^]*?\))?:|\w+\()/;
const FILE_VARIABLE = /^file\(\s*['"]?([^'"()]+?)['"]?\s*\)(?::(.*))?$/;
const SECRET_VARIABLE = /^\s*ssm[^:]*:(\/aws\/reference\/secretsmanager\/|.*~true)/;

/** While variables are resolved, one that is not known is written as Fn::Sub would name its parameter. */
const OPEN = /\$\{(ServerlessVariable\w+)\}/;

/** Values that refer to one another can double at each step. */
const MAX_CHARACTERS = 32 * 1024 * 1024;
const COST_OF_VALUE = 32;
const MAX_NESTING = 50;

const addressOf = (text: string): string[] => text.split('.').filter((step) => step !== '');

/** The text outside and inside each outermost `${}`, in turn. */
function splitAtVariables(text: string): string[] {
  const pieces: string[] = [];
  let depth = 0;
  let from = 0;
  for (const { 0: mark, index } of text.matchAll(/\$\{|\}/g)) {
    if (mark === '}' && depth === 0) continue;
    depth += mark === '}' ? -1 : 1;
    if (depth !== (mark === '}' ? 0 : 1)) continue;
    pieces.push(text.slice(from, index));
    from = index + mark.length;
  }
  if (depth === 0) return [...pieces, text.slice(from)];
  return [...pieces.slice(0, -1), `${pieces.at(-1) ?? ''}\${${text.slice(from)}`];
}

class Variables {
  readonly parameters: JsonObject = {};
  /** The files that variables have named, by path. */
  readonly files = new Map<string, Json | undefined>();
  readonly #resolving = new Set<string>();
  readonly #digests = new Map<Json | undefined, string>();
  #spent = 0;

  constructor(
    private readonly service: JsonObject,
    private readonly file: string,
    private readonly isInProject: (path: string) => boolean,
  ) {}

  resolve(value: Json): Json {
    this.#spent += COST_OF_VALUE + (typeof value === 'string' ? value.length : 0);
    if (this.#spent > MAX_CHARACTERS) {
      throw new FileError(
        this.file,
        'its variables expand to more than 32 MB; run  serverless package  and check .serverless',
      );
    }
    if (typeof value === 'string') return this.#inText(value);
    if (Array.isArray(value)) return value.map((item) => this.resolve(item));
    return isObject(value) ? mapValues(value, (inner) => this.resolve(inner)) : value;
  }

  #inText(text: string): Json {
    if (!text.includes('${')) return text;
    const pieces = splitAtVariables(text).map((piece, index) => (index % 2 === 0 ? piece : this.#variable(piece)));
    const [before, only = null, after] = pieces;
    if (pieces.length === 3 && before === '' && after === '') return only;
    return pieces.map((piece) => scalarText(piece) ?? this.#open(stableJson(piece))).join('');
  }

  #variable(written: string): Json {
    if (this.#resolving.has(written) || this.#resolving.size > MAX_NESTING) return this.#open(written);
    this.#resolving.add(written);
    const inner = this.#inText(written);
    const expression = scalarText(inner) ?? stableJson(inner);
    const value = VARIABLE.test(expression) ? this.#firstOf(expression) : `\${${expression}}`;
    this.#resolving.delete(written);
    return value;
  }

  /** A variable may list fallbacks, which count only if what is before them is known to be absent. */
  #firstOf(expression: string): Json {
    for (const choice of expression.match(/(?:'[^']*'|"[^"]*"|[^,'"])+/g) ?? []) {
      const value = this.#choice(choice.trim(), expression);
      if (value !== undefined && value !== null) return value;
    }
    return this.#open(expression);
  }

  #choice(choice: string, expression: string): Json | undefined {
    if (/^['"]/.test(choice)) return choice.slice(1, -1);
    if (choice.startsWith('self:')) return this.#at(this.service, addressOf(choice.slice('self:'.length)), expression);
    const [, path, address = ''] = FILE_VARIABLE.exec(choice) ?? [];
    const document = path === undefined ? undefined : this.#document(path);
    if (document !== undefined) return this.#at(document, addressOf(address), expression);
    if (choice.startsWith('param:')) return this.#open(expression, this.#stageValues(choice.slice('param:'.length)));
    return tryParse(choice) ?? this.#open(expression);
  }

  /** What each stage gives a parameter. The command line may give another value. */
  #stageValues(name: string): string {
    const { params, stages } = this.service;
    const tables = [
      ...Object.values(asObject(params)),
      ...Object.values(asObject(stages)).map((stage) => asObject(stage).params),
    ];
    this.#spent += tables.length;
    return digest(tables.flatMap((table) => own(asObject(table), name) ?? []));
  }

  #at(root: Json, address: readonly string[], expression: string): Json | undefined {
    let value: Json | undefined = root;
    for (const step of address) {
      if (typeof value === 'string') value = this.resolve(value);
      const holder: Json | undefined = value;
      if (OPEN.test(step) || typeof holder === 'string') {
        return this.#open(
          expression,
          remember(this.#digests, holder, () => digest(holder)),
        );
      }
      value = Array.isArray(holder) ? holder[Number(step)] : own(asObject(holder), step);
    }
    // The framework and its plugins fill in `provider`, so what is not written there need not be absent.
    if (value === undefined) return address[0] === 'provider' ? this.#open(expression) : undefined;
    return this.resolve(value);
  }

  /** Paths start at the folder of the service, in whichever file they stand. */
  #document(written: string): Json | undefined {
    if (!/\.(ya?ml|json)$/i.test(written) || OPEN.test(written)) return undefined;
    const path = join(dirname(this.file), written);
    if (!this.files.has(path)) {
      const text = this.isInProject(path) ? readLinkedText(path) : undefined;
      this.files.set(path, text === undefined ? undefined : parseDocuments(text, path)[0]);
    }
    return this.files.get(path);
  }

  /** `origin` stands for what the value is chosen from, so that an edit there is not taken for no change. */
  #open(expression: string, origin = ''): string {
    const name = `ServerlessVariable${digest([expression, origin]).replace(/\W/g, '_')}`;
    this.parameters[name] = { Type: 'String', NoEcho: SECRET_VARIABLE.test(expression) };
    return `\${${name}}`;
  }
}

/** Turns the variables that are not known into references to their parameters. */
function withReferences(value: Json, key?: string): Json {
  if (Array.isArray(value)) {
    // The text of Fn::Sub names them as it is.
    return value.map((item, index) => withReferences(item, index === 0 ? key : undefined));
  }
  if (isObject(value)) return mapValues(value, withReferences);
  if (typeof value !== 'string' || key === 'Fn::Sub' || !OPEN.test(value)) return value;
  const pieces = value.split(OPEN).map((piece, index) => (index % 2 === 0 ? piece : { Ref: piece }));
  const [first = '', ...others] = pieces.filter((piece) => piece !== '');
  return others.length === 0 ? first : { 'Fn::Join': ['', [first, ...others]] };
}

/** The framework merges the entries of a list, and the `extensions` of resources, key by key. */
function merged(values: readonly (Json | undefined)[]): Json | undefined {
  const last = values.at(-1);
  if (values.length === 1 || !isObject(last)) return last;
  const members = groupBy(values.filter(isObject).flatMap(Object.entries<Json | undefined>), ([key]) => key);
  return Object.fromEntries([...members].map(([key, entries]) => [key, merged(entries.map(([, value]) => value))]));
}

export const isServerlessFile = (document: Json | undefined): document is JsonObject =>
  isObject(document) && 'service' in document && 'provider' in document && 'resources' in document;

const UNREAD_PART = 'part of it is known only to the framework; run  serverless package  and check .serverless';
const RUNS_TASKS = /:ecs:runTask|"Ecs(Task)?Parameters"/;

/** Gives undefined if its resources hold no ECS. */
export function readServerless(
  service: JsonObject,
  file: string,
  checkedFolders?: readonly string[],
): LinkedContents | undefined {
  const variables = new Variables(service, file, projectTest(dirname(file), checkedFolders));
  const resolved = variables.resolve(service.resources ?? null);
  const entries = Array.isArray(resolved) ? resolved : [resolved];
  const { extensions, ...template } = asObject(withReferences(merged(entries.filter(isObject)) ?? {}));
  const Resources = merged([template.Resources, asObject(extensions)]);
  const Parameters = { ...asObject(template.Parameters), ...variables.parameters };
  const contents = joinContents([readTemplate({ ...template, Resources, Parameters }, file)]);
  if (!holdsEcs(contents)) return undefined;

  // Plugins, such as those for Step Functions and Fargate, have sections of their own.
  const hasPlugin = 'fargate' in service || RUNS_TASKS.test(JSON.stringify({ ...service, resources: null }));
  const isPartial = hasPlugin || entries.some((entry) => typeof entry === 'string');
  const unread = isPartial ? [...contents.unread, { resource: file, file, reason: UNREAD_PART }] : contents.unread;
  const includes = [...variables.files].filter(([, document]) => isTemplate(asObject(document))).map(([path]) => path);
  return { ...contents, unread, includes };
}
