// The Terraform source of one check: that of its plans and states, and the roots that have no plan.
import { dirname, resolve } from 'node:path';
import type { Finding } from '../../../core/findings/finding';
import type { Report } from '../../../core/findings/report';
import { remember, unique } from '../../../core/util/collections';
import { asObject, type JsonObject } from '../../../core/util/json';
import { FileError } from '../../text/file-error';
import { TooMuchWork } from '../hcl/budget';
import { loadParser } from '../hcl/parser';
import { type Site, typeOf } from '../shared/configuration';
import { type Declarations, readDeclarations, unknownValueNotes, withUnusedNamed } from './declared';
import { ProjectFiles } from './file-functions';
import { type Folder, readFolder, shownPath } from './folder';
import { locateFinding, locateUnjudged } from './locate';
import {
  AbsentModule,
  declarationOf,
  failuresWithin,
  type Module,
  modulesWithin,
  readModules,
  type SourceLookup,
} from './modules';
import { hasEveryBlock, mismatchOf } from './plan-match';
import { foldersWithEcs, rootsAmong } from './roots';
import { variableFilesIn } from './variables';
import { type WrittenResource, writtenResources } from './written';

/** Source that is wrong does not stop the check: the files are checked without it, and `errors` says why. */
export class TerraformSource {
  readonly errors = new Set<FileError>();
  /** The real paths of the files that the source has read, such as templates. They are checked as a part of it. */
  readonly usedFiles = new Set<string>();
  private readonly notes: string[] = [];
  private readonly folders = new Map<string, Folder | FileError>();
  private readonly modules = new Map<string, Module | FileError>();
  /** By the plan, state or folder that findings give as their file. */
  private readonly roots = new Map<string | undefined, Module>();
  /** The paths of the roots that a plan stands for. */
  private readonly plannedRoots = new Set<string>();
  /** The folders of those that were read with no plan. */
  private readonly sourceRoots = new Set<string>();
  private hasToolFile = false;

  /** `named` is the folder of --source. `checkedFolders` are those that the source may read files from. */
  private constructor(
    private readonly named: string | undefined,
    private readonly checkedFolders: readonly string[],
  ) {}

  static async load(named: string | undefined, checkedFolders: readonly string[]): Promise<TerraformSource> {
    await loadParser();
    const source = new TerraformSource(named, checkedFolders);
    const root = named === undefined ? undefined : source.rootAt(named);
    for (const error of root ? errorsOf(root) : []) source.errors.add(error);
    return source;
  }

  private rootAt(folder: string): Module | FileError {
    const folderAt = (path: string): Folder => {
      const read = remember(this.folders, path, () => orError(shownPath(path), () => readFolder(path)));
      if (read instanceof FileError) throw read;
      return read;
    };
    return remember(this.modules, folder, () => orError(folder, () => readModules(folder, folderAt)));
  }

  private filesOf(root: Module): ProjectFiles {
    return new ProjectFiles(root, this.checkedFolders, this.usedFiles);
  }

  /** A state may be older than the source, so it only gets locations, where its addresses are still declared. */
  addState(file: string): void {
    this.hasToolFile = true;
    const root = this.named === undefined ? undefined : this.rootAt(this.named);
    if (root && !(root instanceof FileError)) this.roots.set(file, root);
  }

  /** Gives the arguments of each planned change, from the folder of --source, or else the plan's own or the current one. */
  addPlan(
    file: string,
    plan: JsonObject,
    changes: readonly JsonObject[],
    sites: ReadonlyMap<JsonObject, Site>,
  ): Map<JsonObject, WrittenResource> | undefined {
    this.hasToolFile = true;
    const ecsChanges = changes.filter((change) => typeOf(change) && asObject(change.change).after);
    const mismatches = new Map<string, string>();
    for (const folder of this.named === undefined ? unique([dirname(file), '.']) : [this.named]) {
      const root = this.rootAt(folder);
      if (root instanceof FileError) continue;
      const [mismatch] = ecsChanges.flatMap((change) => mismatchOf(change, sites.get(change), root) ?? []);
      if (mismatch !== undefined) {
        mismatches.set(folder, mismatch);
        continue;
      }

      const written = orError(folder, () => writtenResources(root, this.filesOf(root), plan, changes, ecsChanges));
      if (written instanceof FileError) {
        this.errors.add(written);
        return undefined;
      }
      const { root_module: configuration } = asObject(plan.configuration);
      const isWhole = configuration === undefined ? ecsChanges.length > 0 : hasEveryBlock(configuration, root);
      if (isWhole) this.plannedRoots.add(root.path);
      this.roots.set(file, root);
      return written;
    }
    for (const [folder, mismatch] of mismatches) this.reportMismatch(folder, file, mismatch);
    return undefined;
  }

  private reportMismatch(folder: string, file: string, mismatch: string): void {
    const problem = `not the source of ${file}, since ${mismatch}`;
    const fix = 'give --source the folder where terraform plan ran, at the same commit';
    if (this.named === undefined) this.notes.push(`The Terraform files in ${folder} are ${problem}; ${fix}.`);
    else this.errors.add(new FileError(folder, `${problem}; ${fix}`));
  }

  /** For after the plans. Gives what each root among the folders declares, unless a plan has shown that. */
  readRoots(folders: readonly string[]): { byRoot: Map<string, Declarations>; fileCount: number } {
    const modules = new Map<string, Module>();
    for (const folder of foldersWithEcs(folders)) {
      const module = this.rootAt(folder);
      if (module instanceof FileError) this.errors.add(module);
      else modules.set(folder, module);
    }

    const byRoot = new Map<string, Declarations>();
    const files = new Set<string>();
    for (const [folder, root] of rootsAmong(modules)) {
      if (this.plannedRoots.has(root.path)) continue;
      const declared = orError(folder, () => readDeclarations(root, this.filesOf(root), folder));
      const failures = failuresWithin(root).filter((error) => !(error instanceof AbsentModule));
      const own = declared instanceof FileError ? [declared] : declared.errors;
      for (const error of [...failures, ...own]) this.errors.add(error);
      if (declared instanceof FileError) continue;

      byRoot.set(folder, declared);
      this.sourceRoots.add(folder);
      this.roots.set(folder, root);
      for (const file of modulesWithin(root).flatMap((module) => module.files)) files.add(file);
      for (const file of variableFilesIn(root.path)) this.usedFiles.add(resolve(file));
    }
    this.notes.push(...unknownValueNotes([...byRoot.values()]));
    return { byRoot: withUnusedNamed(byRoot), fileCount: files.size };
  }

  /** Several roots may call one module, and so have one address on one line. */
  private withRoot<T extends Pick<Finding, 'file' | 'location'>>(entry: T): T {
    const { file = '', location } = entry;
    const isInModule = location && this.sourceRoots.has(file) && dirname(location.file) !== shownPath(file);
    return isInModule && this.sourceRoots.size > 1 ? { ...entry, location: { ...location, root: file } } : entry;
  }

  /** The report with the location of each finding and unjudged resource. */
  locate(report: Report): Report {
    const find = ({ resource, file }: { resource: string; file?: string }): SourceLookup => {
      const root = this.roots.get(file);
      return root ? declarationOf(resource, root) : { state: 'missing' };
    };
    const findings = report.findings.map((finding) => this.withRoot(locateFinding(finding, find(finding))));
    const unjudged = report.unjudged.map((entry) => this.withRoot(locateUnjudged(entry, find(entry))));
    const isUnused = this.named !== undefined && !this.hasToolFile;
    const unused = isUnused ? ['--source was not used: none of the files is a Terraform plan or state.'] : [];
    return { ...report, findings, unjudged, notes: [...report.notes, ...this.notes, ...unused] };
  }
}

const errorsOf = (root: Module | FileError): FileError[] => (root instanceof FileError ? [root] : failuresWithin(root));

function orError<T>(folder: string, read: () => T): T | FileError {
  try {
    return read();
  } catch (error) {
    if (error instanceof FileError) return error;
    const fix = 'look for a value or a module that is made from itself, or doubles at each step';
    if (error instanceof TooMuchWork) return new FileError(folder, `not evaluated, since ${error.message}; ${fix}`);
    if (error instanceof RangeError) {
      return new FileError(folder, `not evaluated, since it is nested too deeply; ${fix}`);
    }
    throw error;
  }
}
