// Reads templates again, together: each nested stack with its parent's parameters, and each import with its export.
import { createHash } from 'node:crypto';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { groupBy, lazy, remember } from '../../core/util/collections';
import { asObject, asText, type JsonObject } from '../../core/util/json';
import { fillGaps, isUnknown, isWhollyUnknown, mayBeEqual, partsOf, shownText } from '../../core/util/unknown';
import { type Contents, joinContents, type TemplateFile } from '../model/contents';
import { FileError } from '../text/file-error';
import { withoutLoops } from './loops';
import { type ExportFinder, type Parent, Stack, STACK_TYPES } from './template';

/** CloudFormation allows one tree of nested stacks 2,500 resources in all. */
const MAX_NESTED_STACKS = 2500;

/** The one item with the highest score. Undefined for a tie. */
function best<T>(items: readonly T[], scoreOf: (item: T) => number): T | undefined {
  const [first, second] = items.toSorted((a, b) => scoreOf(b) - scoreOf(a));
  return first && second && scoreOf(first) === scoreOf(second) ? undefined : first;
}

function sharedStart(a: readonly string[], b: readonly string[]): number {
  const firstDifference = a.findIndex((step, index) => step !== b[index]);
  return firstDifference < 0 ? a.length : firstDifference;
}

const stepsOf = (path: string): string[] => resolve(path).split(sep);
const nearness = (a: string, b: string): number => sharedStart(stepsOf(dirname(a)), stepsOf(dirname(b)));

/** The CDK uploads a nested template under this name. */
const assetName = ({ document }: TemplateFile): string =>
  `${createHash('sha256').update(JSON.stringify(document)).digest('hex')}.json`;

class TemplateFinder {
  readonly #byPath: ReadonlyMap<string, TemplateFile>;
  readonly #byName: ReadonlyMap<string, TemplateFile[]>;
  readonly #byAssetName: () => ReadonlyMap<string, TemplateFile[]>;

  constructor(templates: readonly TemplateFile[]) {
    this.#byPath = new Map(templates.map((template) => [resolve(template.file), template]));
    this.#byName = groupBy(templates, ({ file }) => basename(file));
    this.#byAssetName = lazy(() => groupBy(templates, assetName));
  }

  /** The template of a nested stack, if it is plainly one of the files. */
  find({ Type, Properties, Metadata }: JsonObject, parent: Stack): TemplateFile | undefined {
    if (!STACK_TYPES.includes(Type)) return undefined;
    const atPath = (path: string): TemplateFile | undefined => this.#byPath.get(resolve(dirname(parent.file), path));
    const asset = asText(asObject(Metadata)['aws:asset:path']);
    if (asset !== undefined && atPath(asset)) return atPath(asset);

    const { TemplateURL, Location } = asObject(Properties);
    const address = asText(parent.resolver.resolve(TemplateURL ?? Location ?? null));
    if (address === undefined) return undefined;
    if (!isUnknown(address) && !address.includes('://')) return atPath(address);

    const url = fillGaps(address, () => '/').replace(/\?.*/s, '');
    const backwards = url.split('/').toReversed();
    const [name = ''] = backwards;
    const named = (this.#byName.get(name) ?? this.#byAssetName().get(name) ?? []).filter(
      ({ file }) => file !== parent.file,
    );
    const matchOf = ({ file }: TemplateFile): number => sharedStart(stepsOf(file).toReversed(), backwards);
    const longest = Math.max(...named.map(matchOf));
    const alike = named.filter((template) => matchOf(template) === longest);
    return best(alike, ({ file }) => nearness(file, parent.file));
  }
}

interface Export {
  readonly stack: Stack;
  readonly output: string;
  readonly name: string;
}

function exportsOf(stack: Stack): Export[] {
  return Object.entries(asObject(stack.template.Outputs)).flatMap(([output, written]) => {
    const name = asText(stack.resolver.resolve(asObject(asObject(written).Export).Name ?? null));
    return name === undefined || isWhollyUnknown(name) ? [] : { stack, output, name };
  });
}

/** `${NetworkStack}-task` and `yard-task` may both mean `${AWS::StackName}-task`. */
function exportFinder(stacks: readonly Stack[]): ExportFinder {
  const all = stacks.flatMap(exportsOf);
  const byShape = groupBy(all, ({ name }) => shownText(name));
  const open = all.filter(({ name }) => isUnknown(name));
  const fitting = new Map<string, Export[]>();
  return (name, importer) => {
    if (isWhollyUnknown(name)) return undefined;
    const candidates = remember(fitting, name, () => {
      const alike = byShape.get(shownText(name));
      return (
        alike ??
        (isUnknown(name) ? all : open).filter((one) => mayBeEqual(one.name, name) && isFilledIn(one.name, name))
      );
    });
    const others = candidates.filter(({ stack }) => stack !== importer);
    const found = best(others, ({ stack }) => nearness(stack.file, importer.file));
    return found && { ...found, isGuess: found.name !== name };
  };
}

/** Nearly any two names with gaps may be equal, so one must at least end as the other does. */
function isFilledIn(a: string, b: string): boolean {
  if (!isUnknown(a) || !isUnknown(b)) return true;
  return [a, b].every((name) => !isUnknown(partsOf(name).at(-1)));
}

const lineageOf = (stack: Stack): Stack[] => [...(stack.parent ? lineageOf(stack.parent.stack) : []), stack];

class Forest {
  readonly stacks = new Map<TemplateFile, Stack[]>();
  readonly errors: FileError[] = [];
  readonly #finder: TemplateFinder;
  readonly #written = new Map<TemplateFile, JsonObject>();
  #findExport?: ExportFinder;

  constructor(templates: readonly TemplateFile[]) {
    this.#finder = new TemplateFinder(templates);
    const nested = new Set(templates.flatMap((one) => this.#childrenOf(this.#stackOf(one)).map(([, child]) => child)));
    for (const root of templates.filter((template) => !nested.has(template))) this.#plant(root);
    // What is left is nested only in a circle.
    for (const template of templates) {
      if (!this.stacks.has(template)) this.#plant(template);
    }
    for (const stack of [...this.stacks.values()].filter(({ length }) => length > 1).flat()) {
      const ids = lineageOf(stack).flatMap(({ parent }) => parent?.id ?? []);
      stack.prefix = ids.map((id) => `${id}/`).join('');
    }
    for (const alike of this.stacks.values()) nameRootsOfTwins(alike);
    this.#findExport = exportFinder([...this.stacks.values()].flat());
  }

  #stackOf(template: TemplateFile, parent?: Parent): Stack {
    const { document, file } = template;
    const written = remember(this.#written, template, () => withoutLoops(document, file));
    return new Stack(written, file, parent, (name, importer) => this.#findExport?.(name, importer));
  }

  #childrenOf(stack: Stack): [id: string, template: TemplateFile][] {
    return Object.keys(asObject(stack.template.Resources)).flatMap((id) => {
      const template = this.#finder.find(stack.resource(id), stack);
      return template ? [[id, template] as [string, TemplateFile]] : [];
    });
  }

  #plant(root: TemplateFile): void {
    const queue: [TemplateFile, Parent?][] = [[root]];
    const problems = new Set<string>();
    for (const [template, parent] of queue) {
      const stack = this.#stackOf(template, parent);
      parent?.stack.nested.set(parent.id, stack);
      remember(this.stacks, template, () => []).push(stack);
      const files = lineageOf(stack).map(({ file }) => file);
      for (const [id, child] of this.#childrenOf(stack)) {
        if (files.includes(child.file)) {
          const circle = [...files.slice(files.indexOf(child.file)), child.file].join(' -> ');
          problems.add(`its nested stacks include each other in a circle (${circle}); remove one of them`);
        } else if (queue.length > MAX_NESTED_STACKS) {
          problems.add(`it has more than the limit of ${MAX_NESTED_STACKS} nested stacks; split it`);
        } else queue.push([child, { stack, id }]);
      }
    }
    const [problem] = problems;
    if (problem !== undefined) this.errors.push(new FileError(root.file, problem));
  }
}

/** Two roots may give one template the same logical id. */
function nameRootsOfTwins(stacks: readonly Stack[]): void {
  const twins = [...groupBy(stacks, ({ prefix }) => prefix).values()].filter(({ length }) => length > 1);
  for (const stack of twins.flat()) {
    const root = lineageOf(stack)[0] ?? stack;
    stack.prefix = `${relative(dirname(stack.file), root.file)}:${stack.prefix}`;
  }
}

const HAS_LINK = /"Fn::ImportValue"|"AWS::(CloudFormation::Stack|Serverless::Application)/;

/** A reader that goes on to change what a template holds keeps its own result. */
function isAsRead({ alone }: TemplateFile, contents: Contents): boolean {
  const held = new Set<unknown>([...contents.definitions, ...contents.launchers, ...contents.unread]);
  return [...alone.definitions, ...alone.launchers, ...alone.unread].every((one) => held.has(one));
}

/** Replaces what `parts` hold of each template, by path. Gives the errors. Only `isIncluded` files are linked. */
export function linkTemplates(parts: Map<string, Contents>, isIncluded?: (file: string) => boolean): FileError[] {
  const templates = [...parts.values()]
    .flatMap((contents) => (contents.templates ?? []).filter((template) => isAsRead(template, contents)))
    .filter(({ file }) => isIncluded?.(file) ?? true);
  if (!templates.some(({ document }) => HAS_LINK.test(JSON.stringify(document)))) return [];

  const { stacks, errors } = new Forest(templates);
  for (const [path, contents] of parts) {
    const linked = (contents.templates ?? []).filter((template) => stacks.has(template));
    if (linked.length === 0) continue;
    const old = new Set(linked.flatMap(({ alone }) => [...alone.definitions, ...alone.launchers, ...alone.unread]));
    try {
      const again = joinContents(linked.flatMap((one) => stacks.get(one) ?? []).map((stack) => stack.read()));
      parts.set(path, {
        ...contents,
        definitions: [...contents.definitions.filter((one) => !old.has(one)), ...again.definitions],
        launchers: [...contents.launchers.filter((one) => !old.has(one)), ...again.launchers],
        unread: [...contents.unread.filter((one) => !old.has(one)), ...again.unread],
      });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      errors.push(
        new FileError(path, 'the values that it takes from other templates are too deep or too long to follow'),
      );
    }
  }
  return errors;
}
