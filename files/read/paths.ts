// Reads files and folders. One bad file does not stop the others.
import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Contents, joinContents } from '../parse/contents';
import { FileError } from '../parse/file-error';
import { CUT_OFF } from '../parse/json';
import { readContents, readNamedFile } from './file';
import { readText, STDIN, unreadable } from '../parse/text';

export interface ReadResult {
  readonly contents: Contents;
  readonly filesRead: number;
  readonly filesSkipped: number;
  readonly errors: readonly FileError[];
}

/** Other people's code, and the CDK's copies of it. */
const FOREIGN_FOLDER = /^(node_modules|\.git|\.terraform|\.terragrunt-cache|asset\.[0-9a-f]{64})$/;
const DATA_FILE = /\.(jsonc?|ya?ml|tfstate|template)$/i;
const MAYBE_DATA_FILE = /\.(txt|out)$|^[^.]+$/i;
const TELLTALE =
  /container_?definitions|"taskDefinition|"Ecs(Task)?Parameters"|"terraform_version"|urn:pulumi:|AWS::(ECS|Pipes)::|"(portMappings|essential|logConfiguration)"/i;

/** In a folder, a broken file is trouble only if it looks like one of ours: a chart's template is not. */
function readIfRelated(path: string, name: string): Contents | undefined {
  if (!DATA_FILE.test(name) && !MAYBE_DATA_FILE.test(name)) return undefined;
  let text: string | undefined;
  try {
    return readContents((text = readText(path)), path);
  } catch (error) {
    const isOurs =
      DATA_FILE.test(name) && (text === undefined || TELLTALE.test(text) || String(error).includes(CUT_OFF));
    if (isOurs || !(error instanceof FileError)) throw error;
    return undefined;
  }
}

/** So that web-9.json comes before web-10.json. */
const inNaturalOrder = (a: Dirent, b: Dirent): number => a.name.localeCompare(b.name, 'en', { numeric: true });

export function readPaths(paths: readonly string[]): ReadResult {
  const parts: Contents[] = [];
  const errors: FileError[] = [];
  const seen = new Set<string>();
  let filesSkipped = 0;

  /** `name` is given for what was found in a folder. */
  function visit(path: string, name?: string): void {
    const stats = path === STDIN ? undefined : statSync(path, { throwIfNoEntry: name === undefined });
    const isPlain = stats?.isFile() ?? false;
    // Links can lead in a circle, and a file may be named beside its folder.
    const identity = stats && (isPlain || stats.isDirectory()) ? realpathSync(path) : path;
    if (seen.has(identity)) return;
    if (stats?.isDirectory()) {
      seen.add(identity);
      const entries = readdirSync(path, { withFileTypes: true }).filter((entry) => !FOREIGN_FOLDER.test(entry.name));
      for (const entry of entries.sort(inNaturalOrder)) attempt(join(path, entry.name), entry.name);
      return;
    }
    const contents = name === undefined ? readNamedFile(path) : isPlain ? readIfRelated(path, name) : undefined;
    if (contents) {
      seen.add(identity);
      parts.push(contents);
    } else {
      filesSkipped++;
    }
  }

  function attempt(path: string, name?: string): void {
    try {
      visit(path, name);
    } catch (error) {
      if (!(error instanceof FileError) && (error as NodeJS.ErrnoException).syscall === undefined) throw error;
      errors.push(unreadable(path, error));
    }
  }

  for (const path of paths) attempt(path);
  return { contents: joinContents(parts), filesRead: parts.length, filesSkipped, errors };
}
