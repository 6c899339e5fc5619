// Finds a repository's roots, and reads what each declares. Most folders have nothing to do with ECS, and are not parsed.
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { remember } from '../../../core/util/collections';
import { FileError } from '../../text/file-error';
import { isBrokenLink, readLinkedText } from '../../text/text';
import { type Declarations, readDeclarations } from './declared';
import { sourceFilesIn, variableFilesIn } from './folder';
import {
  AbsentModule,
  failuresWithin,
  isLocalSource,
  isSourceForEcs,
  manifestOf,
  type Module,
  modulesWithin,
} from './modules';
import { orError, type SourceReader } from './reader';

/** It also matches in comments, so only parsing shows what is declared or called. */
const SIGN_OF_ECS =
  /aws(cc)?_(ecs_|pipes_pipe)|ecs_target|ecs_(task_)?parameters|container_definition|task_definition|ecs_cluster|:ecs:runTask|AWS::ECS::|aws(cc)?_(sfn|stepfunctions)_state_machine/;
const MODULE_SOURCE = /\bsource"?\s*[=:]\s*"([^"\n]*)"/g;

interface Glance {
  readonly mayHoldEcs: boolean;
  /** The real paths of the local modules that it may call. */
  readonly callees: readonly string[];
}

function glanceAt(folder: string): Glance {
  let text: string;
  let hasBrokenLink: boolean;
  try {
    const files = sourceFilesIn(folder);
    hasBrokenLink = files.some(isBrokenLink);
    text = files.map(readLinkedText).join('\n');
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    // Nobody knows what is in a file that cannot be read.
    return { mayHoldEcs: true, callees: [] };
  }
  const sources = [...text.matchAll(MODULE_SOURCE)].map(([, source = '']) => source);
  const paths = sources.filter(isLocalSource).map((source) => resolve(folder, source));
  const callees = paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const isDownloaded = existsSync(manifestOf(folder));
  const mentionsEcs = SIGN_OF_ECS.test(text) || sources.some(isSourceForEcs);
  return { mayHoldEcs: mentionsEcs || isDownloaded || hasBrokenLink, callees };
}

/** Those of the folders that may declare ECS, or call a module that may. */
function foldersWithEcs(folders: readonly string[]): string[] {
  const callers = new Map<string, string[]>();
  const withEcs = new Set<string>();
  // A set also goes through what is added to it meanwhile.
  const reached = new Set(folders.map((folder) => realpathSync(folder)));
  for (const path of reached) {
    const { mayHoldEcs, callees } = glanceAt(path);
    if (mayHoldEcs) withEcs.add(path);
    for (const callee of callees) {
      remember(callers, callee, () => []).push(path);
      reached.add(callee);
    }
  }
  for (const path of withEcs) for (const caller of callers.get(path) ?? []) withEcs.add(caller);
  return folders.filter((folder) => withEcs.has(realpathSync(folder)));
}

/** Those that no other calls. Of modules that only call each other, the first stands as the root. */
function rootsAmong(modules: ReadonlyMap<string, Module>): [string, Module][] {
  const pathsBelow = (root: Module): string[] =>
    modulesWithin(root)
      .slice(1)
      .map(({ path }) => path);
  const called = new Set([...modules.values()].flatMap(pathsBelow));
  const roots = [...modules].filter(([, { path }]) => !called.has(path));
  const reached = new Set(roots.flatMap(([, root]) => [root.path, ...pathsBelow(root)]));
  for (const [folder, module] of modules) {
    if (reached.has(module.path)) continue;
    roots.push([folder, module]);
    for (const path of pathsBelow(module)) reached.add(path);
  }
  return roots;
}

export interface Root extends Declarations {
  readonly folder: string;
  readonly module: Module;
}

const NO_INSTANCE = 'with the default values it has no instance; check a plan, or put the values in terraform.tfvars';

/** A block that no root makes an instance of was not checked at all, and is named. */
function withUnusedNamed(roots: readonly Root[]): Root[] {
  const used = new Set(roots.flatMap((root) => [...root.used]));
  return roots.map((root) => {
    const unused = [...root.unused].filter(([block]) => !used.has(block));
    const named = unused.map(([, resource]) => ({ resource, file: root.folder, reason: NO_INSTANCE }));
    return { ...root, contents: { ...root.contents, unread: [...root.contents.unread, ...named] } };
  });
}

/** What each root among the folders declares. The reader gets the errors. */
export function readRoots(reader: SourceReader, folders: readonly string[]): Root[] {
  const modules = new Map<string, Module>();
  for (const folder of foldersWithEcs(folders)) {
    const module = reader.rootAt(folder);
    if (module instanceof FileError) reader.errors.add(module);
    else modules.set(folder, module);
  }
  const roots: Root[] = [];
  for (const [folder, module] of rootsAmong(modules)) {
    const declared = orError(folder, () => readDeclarations(module, reader.filesOf(module), folder));
    const failures = failuresWithin(module).filter((error) => !(error instanceof AbsentModule));
    const own = declared instanceof FileError ? [declared] : declared.errors;
    for (const error of [...failures, ...own]) reader.errors.add(error);
    if (declared instanceof FileError) continue;
    roots.push({ ...declared, folder, module });
    for (const file of variableFilesIn(module.path)) reader.usedFiles.add(resolve(file));
  }
  return withUnusedNamed(roots);
}
