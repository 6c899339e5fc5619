// Finds the folders of a repository that are worth parsing, from their text alone. Most have nothing to do with ECS.
import { existsSync, realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { remember } from '../../../core/util/collections';
import { FileError } from '../../text/file-error';
import { readLinkedText } from '../../text/text';
import { sourceFilesIn } from './folder';
import { isLocalSource, isSourceForEcs, manifestOf, type Module, modulesWithin } from './modules';

/** It also matches in comments, so only parsing shows what is declared or called. */
const SIGN_OF_ECS =
  /aws(cc)?_(ecs_|pipes_pipe)|ecs_target|ecs_(task_)?parameters|container_definition|task_definition|ecs_cluster|:ecs:runTask|AWS::ECS::|aws(cc)?_(sfn|stepfunctions)_state_machine/;
const MODULE_SOURCE = /\bsource"?\s*[=:]\s*"([^"\n]*)"/g;

interface Glance {
  readonly mentionsEcs: boolean;
  /** The real paths of the local modules that it may call. */
  readonly callees: readonly string[];
}

function glanceAt(folder: string): Glance {
  let text: string;
  try {
    text = sourceFilesIn(folder).map(readLinkedText).join('\n');
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    // Nobody knows what is in a file that cannot be read.
    return { mentionsEcs: true, callees: [] };
  }
  const sources = [...text.matchAll(MODULE_SOURCE)].map(([, source = '']) => source);
  const paths = sources.filter(isLocalSource).map((source) => resolve(folder, source));
  const callees = paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
  const isDownloaded = existsSync(manifestOf(folder));
  return { mentionsEcs: isDownloaded || SIGN_OF_ECS.test(text) || sources.some(isSourceForEcs), callees };
}

/** Those of the folders that may declare ECS, or call a module that may. */
export function foldersWithEcs(folders: readonly string[]): string[] {
  const callers = new Map<string, string[]>();
  const withEcs = new Set<string>();
  // A set also goes through what is added to it meanwhile.
  const reached = new Set(folders.map((folder) => realpathSync(folder)));
  for (const path of reached) {
    const { mentionsEcs, callees } = glanceAt(path);
    if (mentionsEcs) withEcs.add(path);
    for (const callee of callees) {
      remember(callers, callee, () => []).push(path);
      reached.add(callee);
    }
  }
  for (const path of withEcs) for (const caller of callers.get(path) ?? []) withEcs.add(caller);
  return folders.filter((folder) => withEcs.has(realpathSync(folder)));
}

/** Those that no other calls. Of modules that only call each other, the first stands as the root. */
export function rootsAmong(modules: ReadonlyMap<string, Module>): [string, Module][] {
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
