// `check --source`: the Terraform files that the plans and states were made from.
import type { Report } from '../../../core/findings/report';
import { unique } from '../../../core/util/collections';
import { asObject, asText, type JsonObject } from '../../../core/util/json';
import { FileError } from '../../text/file-error';
import { type Block, literalIn } from '../hcl/syntax';
import { type Site, typeOf } from '../shared/configuration';
import { locateFinding, locateUnjudged } from './locate';
import { declarationOf, type Module, readModules, type SourceLookup } from './modules';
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

/** The first sign that the source is not that of the planned change. Values from another source would give wrong findings. */
function mismatchOf(change: JsonObject, site: Site | undefined, root: Module): string | undefined {
  const address = asText(change.address) ?? '';
  const declaration = declarationOf(address, root);
  if (declaration.state === 'missing') return `it does not declare ${address}`;
  if (declaration.state === 'unread' || !site) return undefined;
  const argument = differingArgument(declaration.block, site);
  return argument === undefined ? undefined : `it has a different ${argument} for ${address}`;
}

/** A source that is wrong does not stop the check: the files are checked without it, and `errors` says why. */
export class TerraformSource {
  readonly errors: FileError[] = [];
  private root: Module | undefined;
  /** Each plan and state that was read, and whether it goes with this source. */
  private readonly files = new Map<string | undefined, boolean>();

  private constructor(readonly folder: string) {}

  static async read(folder: string): Promise<TerraformSource> {
    const source = new TerraformSource(folder);
    try {
      const { root, errors } = await readModules(folder);
      source.root = root;
      source.errors.push(...errors);
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      source.errors.push(error);
    }
    return source;
  }

  /** A state may be older than the source, so it only gets locations, where its addresses are still declared. */
  addState(file: string): void {
    this.files.set(file, true);
  }

  /** Gives the arguments of each planned change, unless the plan was made from another source. */
  addPlan(
    file: string,
    plan: JsonObject,
    changes: readonly JsonObject[],
    sites: ReadonlyMap<JsonObject, Site>,
  ): Map<JsonObject, WrittenResource> | undefined {
    const { root } = this;
    if (!root) return undefined;
    const ecsChanges = changes.filter((change) => typeOf(change) && asObject(change.change).after);
    const [mismatch] = ecsChanges.flatMap((change) => mismatchOf(change, sites.get(change), root) ?? []);
    this.files.set(file, mismatch === undefined);
    if (mismatch === undefined) return writtenResources(root, plan, changes, ecsChanges);
    const fix = 'give --source the folder where terraform plan ran, at the same commit';
    this.errors.push(new FileError(this.folder, `not the source of ${file}, since ${mismatch}; ${fix}`));
    return undefined;
  }

  /** The report with the location of each finding and unjudged resource, and with notes on source that was not read. */
  locate(report: Report): Report {
    const { root, files } = this;
    if (!root) return report;
    const notes = files.size === 0 ? ['--source was not used: none of the files is a Terraform plan or state.'] : [];
    function find({ resource, file }: { resource: string; file?: string }, module: Module): SourceLookup {
      const declaration: SourceLookup = files.get(file) ? declarationOf(resource, module) : { state: 'missing' };
      if (declaration.state === 'unread' && declaration.note) notes.push(declaration.note);
      return declaration;
    }
    const findings = report.findings.map((finding) => locateFinding(finding, find(finding, root)));
    const unjudged = report.unjudged.map((entry) => locateUnjudged(entry, find(entry, root)));
    return { ...report, findings, unjudged, notes: [...report.notes, ...unique(notes)] };
  }
}
