// Reads files and folders. One bad file does not stop the others.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Unjudged } from '../core/findings/report';
import { remember } from '../core/util/collections';
import { linkTemplates } from './cloudformation/links';
import { type ReadContext, readNamedFile } from './file';
import { hasRelatedName, readIfRelated } from './found-file';
import { filesNamedBy, linkFiles } from './linked-files';
import { type Contents, joinContents } from './model/contents';
import { isTerraformSource, type SourcePlan } from './terraform/shared/configuration';
import type { TerraformSource } from './terraform/source/source';
import { FileError } from './text/file-error';
import { projectTest } from './text/project';
import { BROKEN_LINK, isAboutFile, isBrokenLink, isFolder, STDIN, toFileError } from './text/text';
import { unjudgedFiles, type UnreadFile } from './unread-files';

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
  /** The plans of each Terraform root that has any, by its folder. */
  readonly plansOf: ReadonlyMap<string | undefined, readonly SourcePlan[]>;
  /** Present if there is any Terraform source. */
  readonly source?: TerraformSource;
}

/** Other people's code, and the CDK's copies of it. */
const SKIPPED_FOLDER = /^(node_modules|site-packages|\.git|\.terraform|\.terragrunt-cache|asset\.[0-9a-f]{64})$/;

/** So that web-9.json comes before web-10.json. */
const inNaturalOrder = (a: string, b: string): number => a.localeCompare(b, 'en', { numeric: true });

/** `named` is a path that the user gave; `found` is one inside a folder. */
type PathOrigin = 'named' | 'found';

export interface ReadOptions {
  /** The folder of Terraform source that the plans were made from. */
  readonly source?: string;
  /** With it, only those CloudFormation templates are read together. */
  readonly isLinked?: (file: string) => boolean;
}

const OUTSIDE_PROJECT = {
  reason: 'it names a file outside the project, which is not read; check a folder that holds both',
  outputs: [],
};

class PathReader implements ReadContext {
  /** By path. */
  readonly parts = new Map<string, Contents>();
  readonly unreadFiles: UnreadFile[] = [];
  /** By path. */
  readonly errors = new Map<string, FileError>();
  /** Each folder with Terraform source, by its real path. */
  readonly terraformFolders = new Map<string, string>();
  terraformFileCount = 0;
  source?: TerraformSource;
  readonly checkedFolders: readonly string[];
  readonly foundFiles = new Set<string>();
  filesSkipped = 0;
  /** Links can lead in a circle, and a file may be named beside its folder. */
  private readonly seen = new Set<string>();

  private readonly searchedForSource = new Set<string>();

  constructor(
    private readonly paths: readonly string[],
    private readonly sourceFolder: string | undefined,
  ) {
    this.checkedFolders = paths.filter(isFolder);
  }

  /** The HCL parser is loaded only when there is something for it. */
  async loadSource(): Promise<void> {
    const { TerraformSource } = await import('./terraform/source/source.js');
    this.source ??= await TerraformSource.load(this.sourceFolder, this.checkedFolders);
  }

  /** A plan is read with the source in its own folder, or in the current one. */
  private async loadSourceBeside(path: string): Promise<void> {
    for (const folder of [dirname(path), '.']) {
      if (this.source || this.searchedForSource.has(folder)) continue;
      this.searchedForSource.add(folder);
      const names = await readdir(folder).catch(() => []);
      if (names.some(isTerraformSource)) await this.loadSource();
    }
  }

  async read(path: string, origin: PathOrigin): Promise<void> {
    try {
      await this.visit(path, origin);
    } catch (error) {
      if (!isAboutFile(error)) throw error;
      this.errors.set(path, toFileError(path, error));
    }
  }

  private async visit(path: string, origin: PathOrigin): Promise<void> {
    const stats = path === STDIN ? undefined : statSync(path, { throwIfNoEntry: origin === 'named' });
    const isFile = stats?.isFile() === true;
    const realPath = isFile || stats?.isDirectory() ? realpathSync(path) : path;
    if (this.seen.has(realPath)) return;

    if (stats?.isDirectory()) {
      this.seen.add(realPath);
      const names = readdirSync(path).filter((name) => !SKIPPED_FOLDER.test(name));
      for (const name of names.sort(inNaturalOrder)) await this.read(join(path, name), 'found');
      return;
    }

    await this.loadSourceBeside(path);
    const isBroken = path !== STDIN && !stats && isBrokenLink(path);
    // Terraform reads a folder as a whole.
    if ((isFile || isBroken) && isTerraformSource(basename(path))) {
      remember(this.terraformFolders, realpathSync(dirname(path)), () => dirname(path));
      this.terraformFileCount++;
      return;
    }

    if (isBroken && hasRelatedName(basename(path))) throw new FileError(path, BROKEN_LINK);
    let contents: Contents | UnreadFile | undefined;
    if (origin === 'named') contents = await readNamedFile(path, this);
    else if (isFile) contents = await readIfRelated(path, this);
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
    for (const named of filesNamedBy(contents)) {
      const isInProject = projectTest(dirname(path), this.paths);
      if (isInProject(named)) await this.read(named, 'found');
      else this.unreadFiles.push({ file: path, form: OUTSIDE_PROJECT });
    }
  }
}

export async function readPaths(paths: readonly string[], options: ReadOptions = {}): Promise<ReadResult> {
  const reader = new PathReader(paths, options.source);
  if (options.source !== undefined) await reader.loadSource();
  for (const path of paths) await reader.read(path, 'named');
  const { source, foundFiles, terraformFolders, terraformFileCount } = reader;
  const { roots = [], fileCount = 0 } = source?.readRoots([...terraformFolders.values()]) ?? {};

  // A file that Terraform has filled in is checked there, with its values.
  const standsAlone = (path: string): boolean =>
    !source || paths.includes(path) || !existsSync(path) || !source.usedFiles.has(realpathSync(path));
  const parts = linkFiles(new Map([...reader.parts].filter(([path]) => standsAlone(path))));
  const ownErrors = [...reader.errors].flatMap(([path, error]) => (standsAlone(path) ? [error] : []));
  const errors = [...ownErrors, ...linkTemplates(parts, options.isLinked), ...(source?.errors ?? [])];
  const unread = reader.unreadFiles.filter(({ file }) => standsAlone(file));
  const all = new Map([...parts, ...roots.map(({ folder, contents }) => [folder, contents] as const)]);
  return {
    contents: joinContents([...all.values()]),
    filesRead: parts.size + fileCount,
    filesSkipped: reader.filesSkipped + Math.max(0, terraformFileCount - fileCount),
    unreadFiles: [...unjudgedFiles(unread, all, options.source), ...roots.flatMap(({ absent }) => absent)],
    errors,
    foundFiles,
    plansOf: new Map(roots.filter(({ plans }) => plans.length > 0).map(({ folder, plans }) => [folder, plans])),
    source,
  };
}
