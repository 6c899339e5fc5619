// A Terraform configuration on disk: the root folder, and the modules that it calls.
import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { remember } from '../../../core/util/collections';
import { asObject, asObjects, asText } from '../../../core/util/json';
import { FileError } from '../../text/file-error';
import { parseJson } from '../../text/json';
import { isAboutFile, readLinkedText, toFileError } from '../../text/text';
import { type Block, literalIn } from '../hcl/syntax';
import { moduleSteps } from '../shared/configuration';
import { type Folder, shownPath, sourceFilesIn } from './folder';

export interface Module extends Folder {
  /** It is not the user's to edit, and not in their repository. */
  readonly isDownloaded: boolean;
  /** The modules that it calls, by name, less those that could not be read. */
  readonly children: ReadonlyMap<string, Module>;
  /** Why each of the others could not be. */
  readonly failures: ReadonlyMap<string, FileError>;
}

/** It is not there to be read, which matters only if it may declare ECS. */
export class AbsentModule extends FileError {
  constructor(
    place: string,
    name: string,
    /** It follows the module's name. */
    readonly problem: string,
  ) {
    super(place, `module.${name} ${problem}`);
  }
}

const MISSING = 'is in a folder that is missing; check it out, or correct its source';
const NOT_DOWNLOADED = 'is not downloaded; run  terraform init  or  terraform get  in its root';

export const isLocalSource = (source: string): boolean => /^\.\.?([/\\]|$)/.test(source);

export const isSourceForEcs = (source: string): boolean => /(?<![a-z])(ecs|fargate)(?![a-z])/.test(source);

export const manifestOf = (root: string): string =>
  shownPath(resolve(root, process.env.TF_DATA_DIR ?? '.terraform', 'modules/modules.json'));

/** The folder of each module that `terraform init` installed, by its key, such as `service.container`. */
function readManifest(root: string): Map<string | undefined, string> {
  const file = manifestOf(root);
  const [manifest] = parseJson(readLinkedText(file) ?? '{}', file);
  const entries = asObjects(asObject(manifest).Modules);
  return new Map(entries.map(({ Key, Dir }) => [asText(Key), resolve(root, asText(Dir) ?? '')]));
}

/** Where a module is, and how the root comes to call it. */
interface Call {
  readonly path: string;
  readonly names: readonly string[];
  readonly callerPaths: readonly string[];
  readonly isDownloaded: boolean;
}

const placeOf = ({ location: { file, line } }: Block): string => `${file}:${line}`;

/** A folder is read once, however often it is called, so that calls that branch cost no more than the folders. */
class ModuleReader {
  private readonly modules = new Map<string, Module>();

  constructor(
    private readonly installed: ReadonlyMap<string | undefined, string>,
    private readonly folderAt: (path: string) => Folder,
  ) {}

  /** A module that cannot be read does not stop the others. */
  read(call: Call): Module {
    return remember(this.modules, call.path, () => {
      const folder = this.folderAt(call.path);
      const children = new Map<string, Module>();
      const failures = new Map<string, FileError>();
      for (const block of [...folder.blocks.values()].filter(({ type }) => type === 'module')) {
        try {
          children.set(block.labels.join(), this.read(this.callOf(block, call)));
        } catch (error) {
          if (!isAboutFile(error)) throw error;
          failures.set(block.labels.join(), toFileError(placeOf(block), error));
        }
      }
      return { ...folder, isDownloaded: call.isDownloaded, children, failures };
    });
  }

  private callOf(block: Block, caller: Call): Call {
    const name = block.labels.join();
    const names = [...caller.names, name];
    const source = literalIn(block, 'source');
    const isLocal = typeof source === 'string' && isLocalSource(source);
    const written = isLocal ? resolve(caller.path, source) : this.installed.get(names.join('.'));
    const place = placeOf(block);
    // This throws for links that lead in a circle.
    if (written === undefined || !statSync(written, { throwIfNoEntry: false })) {
      throw new AbsentModule(place, name, isLocal ? MISSING : NOT_DOWNLOADED);
    }
    const path = realpathSync(written);
    const callerPaths = [...caller.callerPaths, caller.path];
    if (callerPaths.includes(path)) throw new FileError(place, `module.${name} calls itself; correct its source`);
    return { path, names, callerPaths, isDownloaded: caller.isDownloaded || !isLocal };
  }
}

/** An error in the root itself is thrown. `folderAt` reads a folder, or remembers it. */
export function readModules(folder: string, folderAt: (path: string) => Folder): Module {
  if (sourceFilesIn(folder).length === 0) {
    throw new FileError(folder, 'there is no .tf file in it; give --source the folder where terraform plan ran');
  }
  const path = realpathSync(folder);
  return new ModuleReader(readManifest(path), folderAt).read({ path, names: [], callerPaths: [], isDownloaded: false });
}

/** The root and all that it calls, each once. */
export function modulesWithin(root: Module): Module[] {
  const modules = new Set([root]);
  for (const { children } of modules) for (const child of children.values()) modules.add(child);
  return [...modules];
}

export const failuresWithin = (root: Module): FileError[] =>
  modulesWithin(root).flatMap(({ brokenLinks, failures }) => [...brokenLinks, ...failures.values()]);

/** The `module` block in the user's own files that leads into a downloaded module. */
export interface DownloadedBy {
  readonly block: Block;
  readonly name: string;
}

export type SourceLookup =
  | { readonly state: 'found'; readonly block: Block; readonly downloadedBy?: DownloadedBy }
  /** It is in a module that was not read. `caller` is the nearest block of the user's own. */
  | { readonly state: 'unread'; readonly caller?: Block }
  | { readonly state: 'missing' };

/** Finds the block that declares an address. */
export function declarationOf(address: string, root: Module): SourceLookup {
  let module = root;
  let rest = address;
  let ownCall: DownloadedBy | undefined;
  for (const { text, name } of moduleSteps(address)) {
    const block = module.blocks.get(`module.${name}`);
    const child = module.children.get(name);
    if (!block) return { state: 'missing' };
    if (!module.isDownloaded) ownCall = { block, name: `module.${name}` };
    if (!child) return { state: 'unread', caller: ownCall?.block };
    module = child;
    rest = rest.slice(text.length + 1);
  }
  if (rest === '' && ownCall) return { state: 'unread', caller: ownCall.block };
  const block = module.blocks.get(rest.replace(/\[.*/s, ''));
  if (!block) return { state: 'missing' };
  return { state: 'found', block, downloadedBy: module.isDownloaded ? ownCall : undefined };
}
