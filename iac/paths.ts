// Reads files and folders. One bad file does not stop the others.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Unjudged } from '../core/findings/report';
import { linkTemplates } from './cloudformation/links';
import { readContents, readNamedFile } from './file';
import { type Contents, holdsEcs, joinContents } from './model/contents';
import { readTemplateFile } from './templates';
import type { TerraformSource } from './terraform/source/source';
import { FileError } from './text/file-error';
import { readText, STDIN, toFileError, UndecodableFile } from './text/text';
import { mayBeUnreadForm, unjudgedFiles, type UnreadFile, unreadFormOf } from './unread-files';

export interface ReadResult {
  readonly contents: Contents;
  readonly filesRead: number;
  /** Files in a folder that have nothing to do with ECS. */
  readonly filesSkipped: number;
  /** Files in a folder that declare ECS in a form that is not read. */
  readonly unreadFiles: readonly Unjudged[];
  readonly errors: readonly FileError[];
  /** Those that were found in a folder, and so come in no order that anyone chose. */
  readonly foundFiles: ReadonlySet<string>;
}

/** Other people's code, and the CDK's copies of it. */
const SKIPPED_FOLDER = /^(node_modules|site-packages|\.git|\.terraform|\.terragrunt-cache|asset\.[0-9a-f]{64})$/;
const DATA_FILE = /\.(jsonc?|ya?ml|tfstate|template)$/i;
/** Such as `web.json.tpl`, `web.tftpl` and `web.yml.j2`. */
const TEXT_TEMPLATE =
  /\.(tpl|tftpl|tmpl|gotmpl|j2|jinja2?|erb|ejs|hbs|mustache|liquid|envsubst)$|\.(json|ya?ml)[._-](in|dist|tmp|templ|template)$/i;
const MAYBE_DATA_FILE = /\.(txt|out)$|^[^.]+$/i;
const TERRAFORM_SOURCE = /^[^.].*\.(tf|tofu)$/;
const SIGN_OF_ECS =
  /container_?definitions|"taskDefinition|"Ecs(Task)?Parameters"|"terraform_version"|urn:pulumi:|:ecs:runTask|AWS::(ECS|Pipes)::|"(portMappings|essential|logConfiguration|schedulingStrategy|awsvpcConfiguration)"/i;

/** For a file that was cut off before any other sign. */
const RELATED_NAME = /(task|container)[-_.]?def|service[-_.]?def(inition)?\b|(^|[-_.])(tf)?plan[-_.]|\.tfstate$/i;

/** A program starts with control characters, and may well hold ECS's words, as any that has the SDK in it does. */
const START_OF_PROGRAM = /^.{0,7}[^\P{Cc}\s\0]/su;

/** In any encoding, what is ASCII is still legible. */
const asciiOf = ({ garbledText }: UndecodableFile): string => garbledText.replace(/[^\t\r\n -~]/g, '');

function readsAsEcs(text: string, path: string): boolean {
  try {
    const contents = readContents(text, path);
    return contents !== undefined && holdsEcs(contents);
  } catch (error) {
    if (error instanceof FileError) return false;
    throw error;
  }
}

/** In a folder, a broken file is an error only if it may be about ECS: a Helm chart's template is not. */
function mayBeRelated(path: string, text: string | undefined, error: FileError): boolean {
  const name = basename(path);
  const isDataFile = DATA_FILE.test(name);
  if (isDataFile && RELATED_NAME.test(name)) return true;
  // Nobody knows what is in a file that is too large, or that may not be read.
  if (text === undefined) return isDataFile || TERRAFORM_SOURCE.test(name);
  if (!(error instanceof UndecodableFile)) return isDataFile && SIGN_OF_ECS.test(text);

  const mayBeData = isDataFile || (MAYBE_DATA_FILE.test(name) && !START_OF_PROGRAM.test(error.garbledText));
  return mayBeData && (SIGN_OF_ECS.test(text) || readsAsEcs(text, path));
}

async function readIfRelated(path: string, source?: TerraformSource): Promise<Contents | UnreadFile | undefined> {
  const name = basename(path);
  const mayBeData = DATA_FILE.test(name) || MAYBE_DATA_FILE.test(name);
  const isTemplate = TEXT_TEMPLATE.test(name);
  if (!mayBeData && !isTemplate && !mayBeUnreadForm(name)) return undefined;
  let text: string | undefined;
  try {
    text = await readText(path);
    let contents = isTemplate ? readTemplateFile(text, path) : undefined;
    if (mayBeData) contents ??= readContents(text, path, source);
    // A macro or an inline stack may hold all of a template's ECS.
    const hidesEcs = contents && !holdsEcs(contents) && contents.unread.length > 0 && unreadFormOf(name, text);
    if (contents && !hidesEcs) return contents;
  } catch (error) {
    if (!(error instanceof FileError)) throw error;
    if (error instanceof UndecodableFile) text = asciiOf(error);
    if (mayBeRelated(path, text, error)) throw error;
  }
  const form = unreadFormOf(name, text ?? '');
  return form && { file: path, form };
}

/** So that web-9.json comes before web-10.json. */
const inNaturalOrder = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** `named` is a path that the user gave; `found` is one inside a folder. */
type PathOrigin = 'named' | 'found';

class PathReader {
  /** By path. */
  readonly parts = new Map<string, Contents>();
  readonly unreadFiles: UnreadFile[] = [];
  readonly errors: FileError[] = [];
  readonly foundFiles = new Set<string>();
  filesSkipped = 0;
  /** Links can lead in a circle, and a file may be named beside its folder. */
  private readonly seen = new Set<string>();

  constructor(private readonly source?: TerraformSource) {}

  async read(path: string, origin: PathOrigin): Promise<void> {
    try {
      await this.visit(path, origin);
    } catch (error) {
      const isSystemError = (error as NodeJS.ErrnoException).syscall !== undefined;
      if (!(error instanceof FileError) && !isSystemError) throw error;
      this.errors.push(toFileError(path, error));
    }
  }

  private async visit(path: string, origin: PathOrigin): Promise<void> {
    const stats = path === STDIN ? undefined : statSync(path, { throwIfNoEntry: origin === 'named' });
    const isFile = stats?.isFile() === true;
    const isFolder = stats?.isDirectory() === true;
    const realPath = isFile || isFolder ? realpathSync(path) : path;
    if (this.seen.has(realPath)) return;

    if (isFolder) {
      this.seen.add(realPath);
      const names = readdirSync(path).filter((name) => !SKIPPED_FOLDER.test(name));
      for (const name of names.sort(inNaturalOrder)) await this.read(join(path, name), 'found');
      return;
    }

    let contents: Contents | UnreadFile | undefined;
    if (origin === 'named') contents = await readNamedFile(path, this.source);
    else if (isFile) contents = await readIfRelated(path, this.source);
    if (!contents) {
      this.filesSkipped++;
      return;
    }
    this.seen.add(realPath);
    if ('form' in contents) {
      this.unreadFiles.push(contents);
      return;
    }
    this.parts.set(path, contents);
    if (origin === 'found') this.foundFiles.add(path);
  }
}

/** With `isLinked`, only those templates are read together. */
export async function readPaths(
  paths: readonly string[],
  source?: TerraformSource,
  isLinked?: (file: string) => boolean,
): Promise<ReadResult> {
  const reader = new PathReader(source);
  for (const path of paths) await reader.read(path, 'named');
  const { parts, filesSkipped, foundFiles } = reader;
  const errors = [...reader.errors, ...linkTemplates(parts, isLinked), ...(source?.errors ?? [])];
  const contents = joinContents([...parts.values()]);
  const unreadFiles = unjudgedFiles(reader.unreadFiles, parts, source?.folder);
  return { contents, filesRead: parts.size, filesSkipped, unreadFiles, errors, foundFiles };
}
