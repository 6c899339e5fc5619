// CloudFormation templates, and so the CDK's. CloudFormation sends no zero for a size that is left out.
import type { Unjudged } from '../../core/findings/report';
import type { LauncherDescriptor } from '../../core/launcher/descriptor';
import { knownText, listItems, pick } from '../../core/launcher/loose';
import { remember } from '../../core/util/collections';
import { asObject, isObject, type Json, type JsonObject, mapTexts, own } from '../../core/util/json';
import { isUnknown, partsOf, UNKNOWN } from '../../core/util/unknown';
import { branchScenarios, MAX_SCENARIOS, Scenario } from '../model/branches';
import type { Contents, FileDefinition, FileLauncher, TemplateFile } from '../model/contents';
import { whyKindIsUnread } from '../model/resource';
import { whyTargetIsUnknown } from '../resources/unknown-launcher';
import { callIn, hasMacro, LOOP_PREFIX, MACRO } from './calls';
import { DEFINITION_TYPE, definitionFinder, type Deployment, readDefinition } from './definitions';
import { type ForeignValue, Resolver, type Surroundings } from './intrinsics';
import { markUpdatedByStack, TemplateLaunchers } from './launchers';
import { withoutLoops } from './loops';
import { hasNoRow } from './mappings';
import { DESCRIPTORS_BY_TYPE, isEventVariable, launcherProperties } from './properties';

export const STACK_TYPES: readonly unknown[] = [
  'AWS::CloudFormation::Stack',
  'AWS::CloudFormation::StackSet',
  'AWS::Serverless::Application',
];

const isLeftOpen = (text: string): boolean =>
  !hasNoRow(text) && partsOf(text).some((part) => isUnknown(part) && !isEventVariable(part));

function whyLauncherIsUnjudged(descriptor: LauncherDescriptor, resolved: Json | undefined): string | undefined {
  const properties = launcherProperties(descriptor, resolved);
  const asPlanned = mapTexts(properties, (text) => (isLeftOpen(text) ? UNKNOWN : text));
  const type = { role: 'launcher', provider: 'native', descriptor } as const;
  return descriptor.whyUnread?.(properties) ?? whyTargetIsUnknown({ type, values: asObject(asPlanned) });
}

function whyDefinitionIsUnjudged(resolved: Json | undefined): string | undefined {
  const containers = listItems(pick(resolved, 'containerDefinitions'));
  return containers.some(isUnknown) ? 'some of its containers are known only after apply' : undefined;
}

/** Undefined for a resource that is judged in full, or that has nothing to do with ECS. */
function whyUnjudged(id: string, resource: JsonObject, { resolver, start: outer }: Deployment): string | undefined {
  const { Type, Properties = {} } = resource;
  if (id === MACRO || (Type === undefined && MACRO in resource)) {
    return 'a macro adds resources here that the file does not show; check the processed template';
  }
  if (STACK_TYPES.includes(Type)) {
    return 'it is a nested stack whose template was not found among the files; check the two together';
  }
  const descriptor = DESCRIPTORS_BY_TYPE.get(Type);
  if (!descriptor && Type !== DEFINITION_TYPE) return whyKindIsUnread(Type);
  if (hasMacro(resource)) return 'a macro writes part of it; check the processed template';

  const start = resolver.scenarioOf(resource, outer);
  const branches = branchScenarios(resolver.origins.choicesIn(resolver.resolve(Properties, start)), start);
  if (branches.length > MAX_SCENARIOS) {
    return `only the first ${MAX_SCENARIOS} branches of its conditions and mappings were judged`;
  }
  for (const scenario of [start, ...branches]) {
    // Each branch has its own turn, so a choice that is open here hides nothing.
    const resolved = resolver.resolve(Properties, scenario.takingFirst());
    const reason = descriptor ? whyLauncherIsUnjudged(descriptor, resolved) : whyDefinitionIsUnjudged(resolved);
    if (reason !== undefined) return reason;
  }
  return undefined;
}

export function isTemplate({ Resources }: JsonObject): boolean {
  if (!isObject(Resources)) return false;
  return Object.entries(Resources).some(
    ([id, resource]) =>
      id === MACRO || id.startsWith(LOOP_PREFIX) || knownText(asObject(resource).Type)?.includes('::'),
  );
}

/** Where a nested stack is declared. */
export interface Parent {
  readonly stack: Stack;
  readonly id: string;
}

/** Finds the stack and the output that an import names. */
export type ExportFinder = (
  name: string,
  importer: Stack,
) => { readonly stack: Stack; readonly output: string; readonly isGuess: boolean } | undefined;

/** A template as it is deployed once, with the stacks that it takes values from. */
export class Stack implements Deployment, Surroundings {
  readonly resolver: Resolver;
  /** By logical id. */
  readonly nested = new Map<string, Stack>();
  prefix = '';
  readonly #definitions = new Map<string, FileDefinition>();
  readonly #values = new Map<string, ForeignValue | undefined>();

  /** `template` has no loops. */
  constructor(
    readonly template: JsonObject,
    readonly file: string,
    readonly parent?: Parent,
    private readonly findExport?: ExportFinder,
  ) {
    this.resolver = new Resolver(template, this);
  }

  get start(): Scenario {
    if (!this.parent) return new Scenario();
    const { stack, id } = this.parent;
    return stack.resolver.scenarioOf(stack.resource(id), stack.start);
  }

  resource(id: string): JsonObject {
    return asObject(own(asObject(this.template.Resources), id));
  }

  definition(id: string): FileDefinition | undefined {
    const resource = this.resource(id);
    if (resource.Type !== DEFINITION_TYPE) return undefined;
    return remember(this.#definitions, id, () => readDefinition(id, resource, this));
  }

  parameter(name: string, scenario: Scenario): ForeignValue | 'default' | undefined {
    if (!this.parent) return undefined;
    const { stack, id } = this.parent;
    const { Type, Properties } = stack.resource(id);
    const { Parameters = {} } = asObject(Properties);
    // Each instance of a stack set may override the parameters.
    if (Type === 'AWS::CloudFormation::StackSet' || !isObject(Parameters)) return undefined;
    if (callIn(Parameters) || MACRO in Parameters) return undefined;
    const written = own(Parameters, name);
    if (written === undefined) return 'default';
    const passed = stack.#value(`${id}.${name}`, written, scenario);
    return passed?.value === null ? 'default' : passed;
  }

  output(stack: string, name: string, scenario: Scenario): ForeignValue | undefined {
    const nested = this.nested.get(stack);
    return nested && nested.#output(name, scenario);
  }

  exported(name: string, scenario: Scenario): ForeignValue | undefined {
    const found = this.findExport?.(name, this);
    const output = found && found.stack.#output(found.output, scenario);
    return output && { ...output, isGuess: found.isGuess };
  }

  read(): TemplateFile['alone'] {
    const ids = Object.keys(asObject(this.template.Resources));
    const definitions = ids.flatMap((id) => this.definition(id) ?? []);
    const reader = new TemplateLaunchers(this, definitionFinder(definitions, this.resolver.origins));
    const launchers: FileLauncher[] = [];
    const unread: Unjudged[] = [];
    for (const id of ids.filter((one) => !this.nested.has(one))) {
      const resource = this.resource(id);
      const descriptor = DESCRIPTORS_BY_TYPE.get(resource.Type);
      if (descriptor) {
        launchers.push(...markUpdatedByStack(reader.of(id, resource, descriptor), resource, this.template));
      }
      const reason = whyUnjudged(id, resource, this);
      if (reason !== undefined) unread.push({ resource: this.prefix + id, file: this.file, reason });
    }
    return { definitions, launchers, unread };
  }

  #output(name: string, scenario: Scenario): ForeignValue | undefined {
    const { Value } = asObject(own(asObject(this.template.Outputs), name));
    return Value === undefined ? undefined : this.#value(name, Value, scenario);
  }

  /** A value that is computed from itself stays unknown. */
  #value(place: string, written: Json, scenario: Scenario): ForeignValue | undefined {
    const key = `${place} ${scenario.id}`;
    if (!this.#values.has(key)) {
      this.#values.set(key, undefined);
      this.#values.set(key, {
        value: this.resolver.resolve(written, scenario) ?? null,
        origins: this.resolver.origins,
      });
    }
    return this.#values.get(key);
  }
}

export function readTemplate(document: JsonObject, file: string): Partial<Contents> {
  const alone = new Stack(withoutLoops(document, file), file).read();
  return { ...alone, templates: [{ file, document, alone }] };
}
