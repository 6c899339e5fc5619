// A Terraform configuration on disk: the root folder, and the modules that it calls.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { remember } from '../../../core/util/collections';
import { asObject, asObjects, asText } from '../../../core/util/json';
import { FileError } from '../../text/file-error';
import { parseJson } from '../../text/json';
import { readText } from '../../text/text';
import { type Block, literalIn } from '../hcl/syntax';
import { moduleSteps } from '../shared/configuration';
import { type Folder, readFolder, shownPath } from './folder';

export interface Module extends Folder {
  /** It is not the user's to edit, and not in their repository. */
  readonly isDownloaded: boolean;
  /** The modules that it calls, by name, less those that could not be read. */
  readonly children: ReadonlyMap<string, Module>;
}

const LOCAL_SOURCE = /^\.\.?([/\\]|$)/;

/** The folder of each module that `terraform init` installed, by its key, such as `service.container`. */
async function readManifest(root: string): Promise<Map<string | undefined, string>> {
  const file = shownPath(resolve(root, process.env.TF_DATA_DIR ?? '.terraform', 'modules/modules.json'));
  if (!existsSync(file)) return new Map();
  const [manifest] = parseJson(await readText(file), file);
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

class ModuleReader {
  /** A set, since a folder that is called twice fails twice with the same error. */
  readonly errors = new Set<FileError>();
  private readonly folders = new Map<string, Promise<Folder>>();

  constructor(private readonly installed: ReadonlyMap<string | undefined, string>) {}

  /** A module that cannot be read does not stop the others. */
  async read(call: Call): Promise<Module> {
    const folder = await remember(this.folders, call.path, () => readFolder(shownPath(call.path)));
    const children = new Map<string, Module>();
    for (const block of folder.blocks.values()) {
      if (block.type !== 'module') continue;
      try {
        children.set(block.labels.join(), await this.read(this.callOf(block, call)));
      } catch (error) {
        if (!(error instanceof FileError)) throw error;
        this.errors.add(error);
      }
    }
    return { ...folder, isDownloaded: call.isDownloaded, children };
  }

  private callOf(block: Block, caller: Call): Call {
    const name = block.labels.join();
    const names = [...caller.names, name];
    const source = literalIn(block, 'source');
    const isLocal = typeof source === 'string' && LOCAL_SOURCE.test(source);
    const path = isLocal ? resolve(caller.path, source) : this.installed.get(names.join('.'));
    const place = `${block.location.file}:${block.location.line}`;
    if (path === undefined || (!isLocal && !existsSync(path))) {
      throw new FileError(place, `module.${name} is not downloaded; run terraform init or terraform get first`);
    }
    const callerPaths = [...caller.callerPaths, caller.path];
    if (callerPaths.includes(path)) throw new FileError(place, `module.${name} calls itself; correct its source`);
    return { path, names, callerPaths, isDownloaded: caller.isDownloaded || !isLocal };
  }
}

/** `errors` are those of the modules that the root calls. One in the root itself is thrown. */
export async function readModules(folder: string): Promise<{ root: Module; errors: FileError[] }> {
  const reader = new ModuleReader(await readManifest(folder));
  const root = await reader.read({ path: resolve(folder), names: [], callerPaths: [], isDownloaded: false });
  if (root.blocks.size > 0) return { root, errors: [...reader.errors] };
  if (root.jsonFiles.length > 0) {
    throw new FileError(folder, 'it has only .tf.json files, which are not read; leave out --source');
  }
  throw new FileError(folder, 'no .tf file in it declares anything; give --source the folder where terraform plan ran');
}

/** The `module` block in the user's own files that leads into a downloaded module. */
export interface DownloadedBy {
  readonly block: Block;
  readonly name: string;
}

export type SourceLookup =
  | { readonly state: 'found'; readonly block: Block; readonly downloadedBy?: DownloadedBy }
  /** It is in, or may be in, something that was not read. `caller` is the nearest block of the user's own. */
  | { readonly state: 'unread'; readonly note?: string; readonly caller?: Block }
  | { readonly state: 'missing' };

function notIn({ jsonFiles: [jsonFile] }: Module, caller: Block | undefined): SourceLookup {
  if (jsonFile === undefined) return { state: 'missing' };
  return { state: 'unread', note: `${jsonFile} was not read: --source reads only Terraform's native syntax.`, caller };
}

/** Finds the block that declares an address. */
export function declarationOf(address: string, root: Module): SourceLookup {
  let module = root;
  let rest = address;
  let ownCall: DownloadedBy | undefined;
  for (const { text, name } of moduleSteps(address)) {
    const block = module.blocks.get(`module.${name}`);
    const child = module.children.get(name);
    if (!block) return notIn(module, ownCall?.block);
    if (!module.isDownloaded) ownCall = { block, name: `module.${name}` };
    if (!child) return { state: 'unread', caller: ownCall?.block };
    module = child;
    rest = rest.slice(text.length + 1);
  }
  const block = module.blocks.get(rest.replace(/\[.*/s, ''));
  if (!block) return notIn(module, ownCall?.block);
  return { state: 'found', block, downloadedBy: module.isDownloaded ? ownCall : undefined };
}
