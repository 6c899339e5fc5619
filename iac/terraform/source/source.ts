// Ties a check's plans and states to their Terraform source, and its findings to their lines.
import { dirname } from 'node:path';
import type { Finding } from '../../../core/findings/finding';
import type { Report } from '../../../core/findings/report';
import { remember, unique } from '../../../core/util/collections';
import { asObject, asText, type JsonObject } from '../../../core/util/json';
import { FileError } from '../../text/file-error';
import { loadParser } from '../hcl/parser';
import { type Block, literalIn } from '../hcl/syntax';
import { blocksConfiguredIn, isInPlans, type Site, type SourcePlan, typeOf } from '../shared/configuration';
import { unknownValueNotes } from './declared';
import { shownPath } from './folder';
import { locateFinding, locateUnjudged } from './locate';
import { declarationOf, failuresWithin, type Module, modulesWithin, type SourceLookup } from './modules';
import { orError, SourceReader } from './reader';
import { readRoots, type Root } from './roots';
import { type WrittenResource, writtenResources } from './written';

/** A plan's configuration shows each constant, and each argument outside a `dynamic` block. */
function differingArgument(block: Block, { block: planned }: Site): string | undefined {
  const differing = Object.entries(asObject(planned.expressions)).find(([name, expression]) => {
    if (Array.isArray(expression)) return false;
    if (!block.attributes.has(name)) return !block.blocks.some(({ type }) => type === name);
    const written = literalIn(block, name);
    const constant = asObject(expression).constant_value;
    return written !== undefined && constant !== undefined && written !== constant;
  });
  return differing?.[0];
}

/** The first sign that the source is not that of the planned change. Its values would then give wrong findings. */
function mismatchOf(change: JsonObject, site: Site | undefined, root: Module): string | undefined {
  const address = asText(change.address) ?? '';
  const declaration = declarationOf(address, root);
  if (declaration.state === 'missing') return `it does not declare ${address}`;
  if (declaration.state === 'unread' || !site) return undefined;
  const argument = differingArgument(declaration.block, site);
  return argument === undefined ? undefined : `it has a different ${argument} for ${address}`;
}

type PlannedRoot = Root & { readonly plans: readonly SourcePlan[] };

export class TerraformSource extends SourceReader {
  private readonly notes: string[] = [];
  /** By the plan, state or folder that findings give as their file. */
  private readonly roots = new Map<string | undefined, Module>();
  /** By the path of their root. */
  private readonly plans = new Map<string, SourcePlan[]>();
  /** The folders of the roots that were read as source. */
  private readonly sourceRoots = new Set<string>();
  private hasToolFile = false;

  /** `named` is the folder of --source. */
  private constructor(
    private readonly named: string | undefined,
    checkedFolders: readonly string[],
  ) {
    super(checkedFolders);
  }

  static async load(named: string | undefined, checkedFolders: readonly string[]): Promise<TerraformSource> {
    await loadParser();
    const source = new TerraformSource(named, checkedFolders);
    if (named === undefined) return source;
    const root = source.rootAt(named);
    for (const error of root instanceof FileError ? [root] : failuresWithin(root)) source.errors.add(error);
    return source;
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
      const blocks = new Set(blocksConfiguredIn(asObject(plan.configuration).root_module));
      remember(this.plans, root.path, () => []).push({ file, blocks });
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

  /** For after the plans. A root is read even if it has a plan, since nothing shows that it was not edited after that. */
  readRoots(folders: readonly string[]): { roots: PlannedRoot[]; fileCount: number } {
    const roots = readRoots(this, folders).map((root) => {
      this.sourceRoots.add(root.folder);
      this.roots.set(root.folder, root.module);
      const plans = this.plans.get(root.module.path) ?? [];
      return { ...root, plans, absent: root.absent.filter((entry) => !isInPlans(entry, plans)) };
    });
    this.notes.push(...unknownValueNotes(roots.filter(({ plans }) => plans.length === 0)));
    const files = roots.flatMap(({ module }) => modulesWithin(module)).flatMap((module) => module.files);
    return { roots, fileCount: unique(files).length };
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
