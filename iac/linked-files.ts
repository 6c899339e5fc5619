// Files that belong together: a service's input and the task definition that it is deployed with, and a file and those it includes.
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { groupBy, unique } from '../core/util/collections';
import { asObject, type Json } from '../core/util/json';
import { type Contents, type FileDefinition, type FileLauncher, joinContents } from './model/contents';

/** The paths that an ecspresso configuration names. */
interface EcspressoPaths {
  readonly service?: string;
  readonly definition: string;
}

/** What a file holds, and which other files it names. */
export interface LinkedContents extends Contents {
  /** It holds what these do, with their variables filled in. */
  readonly includes?: readonly string[];
  readonly deployment?: EcspressoPaths;
}

/** Gives undefined for any other document. */
export function readEcspressoConfig(document: Json | undefined, file: string): LinkedContents | undefined {
  const { service_definition: service, task_definition: definition } = asObject(document);
  if (typeof definition !== 'string' || !/\.(json|jsonnet|ya?ml)\b/.test(definition)) return undefined;
  const beside = (path: string): string => (isAbsolute(path) ? path : join(dirname(file), path));
  const deployment = {
    service: typeof service === 'string' ? beside(service) : undefined,
    definition: beside(definition),
  };
  return { ...joinContents([]), deployment };
}

/** The files to read along with one. */
export function filesNamedBy({ deployment }: LinkedContents): string[] {
  return [deployment?.definition, deployment?.service].filter((path) => path !== undefined);
}

/** The input for a service that does not say which definition it runs. A template's service has an address of its own. */
function awaitsDefinition({ launcher, definition }: FileLauncher): boolean {
  const { kind, pending, reference, resource, file = '' } = launcher;
  const isNamedAfterFile = resource === file || resource.startsWith(`${file}#`);
  return kind === 'service' && pending === true && isNamedAfterFile && !reference && !definition;
}

/** What is deployed from a folder. A saved revision is not, and a list of containers is only part of a definition. */
const isInput = ({ pending, declared, containersOnly }: FileDefinition): boolean =>
  pending === true && !declared && !containersOnly;

const pathOf = ({ file = '' }: FileDefinition): string => resolve(file);

/** What is left of a file's path without the words for its kind: the same for `web-service.json` and `web-task-def.json`. */
function stemOf(path: string): string {
  const [name = ''] = basename(path)
    .toLowerCase()
    .split(/\.(?:json|ya?ml)/);
  return join(dirname(path), `_${name.replace(/ecs|service|task|def(inition)?|create|update|[^a-z\d]/g, '')}`);
}

/** Each definition that the service in a file is deployed with. */
class Partners {
  readonly #configured: ReadonlyMap<string | undefined, EcspressoPaths[]>;
  readonly #byFile: ReadonlyMap<string, FileDefinition[]>;
  readonly #byFolder: ReadonlyMap<string, FileDefinition[]>;
  readonly #byStem: ReadonlyMap<string, FileDefinition[]>;
  readonly #serviceStems: ReadonlySet<string>;

  constructor(parts: ReadonlyMap<string, LinkedContents>) {
    const all = [...parts.values()];
    const definitions = all.flatMap((part) => part.definitions).filter(({ declared }) => !declared);
    const deployments = all.flatMap(({ deployment }) => deployment ?? []);
    const claimed = new Set(deployments.map(({ definition }) => resolve(definition)));

    const unclaimed = definitions.filter((one) => isInput(one) && !claimed.has(pathOf(one)));
    this.#configured = groupBy(deployments, ({ service }) => service && resolve(service));
    this.#byFile = groupBy(definitions, pathOf);
    this.#byFolder = groupBy(unclaimed, (one) => dirname(pathOf(one)));
    this.#byStem = groupBy(unclaimed, (one) => stemOf(pathOf(one)));
    const services = [...parts].filter(([, { launchers }]) => launchers.some(awaitsDefinition));
    this.#serviceStems = new Set(services.map(([path]) => stemOf(resolve(path))));
  }

  of(serviceFile: string): FileDefinition[] {
    const path = resolve(serviceFile);
    const deployments = this.#configured.get(path);
    if (deployments) {
      return unique(deployments.flatMap(({ definition }) => this.#byFile.get(resolve(definition)) ?? []));
    }
    const namedAlike = this.#byStem.get(stemOf(path));
    if (namedAlike?.length === 1) return namedAlike;
    const beside = this.#byFolder.get(dirname(path)) ?? [];
    const [only] = beside;
    // One that is named like another service is that service's.
    return only && beside.length === 1 && !this.#serviceStems.has(stemOf(pathOf(only))) ? beside : [];
  }
}

/** A service file that several environments share is one launcher for each of their definitions. */
function tied({ launcher }: FileLauncher, definitions: readonly FileDefinition[]): FileLauncher[] {
  return definitions.map((definition) => {
    if (definitions.length === 1) return { launcher, definition };
    const { file = '', resource, name } = launcher;
    const ownName = resource === file ? basename(file) : name;
    const partner = relative(dirname(file), definition.file ?? '');
    return {
      launcher: { ...launcher, name: `${ownName} with ${partner}`, resource: `${resource}#${partner}` },
      definition,
    };
  });
}

/** `parts` holds what was read, by path. Gives the same with each service tied to its definition, less the included files. */
export function linkFiles(parts: ReadonlyMap<string, LinkedContents>): Map<string, Contents> {
  const included = new Set([...parts.values()].flatMap(({ includes = [] }) => includes.map((path) => resolve(path))));
  const partners = new Partners(parts);
  const linked = new Map<string, Contents>();
  for (const [path, part] of parts) {
    if (included.has(resolve(path)) || part.deployment) continue;
    const launchers = part.launchers.flatMap((one) => {
      const definitions = awaitsDefinition(one) ? partners.of(path) : [];
      return definitions.length === 0 ? [one] : tied(one, definitions);
    });
    linked.set(path, { ...part, launchers });
  }
  return linked;
}
