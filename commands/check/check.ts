// A check's whole report: the files as they are, what they change, and which findings were there before.
import type { Finding } from '../../core/findings/finding';
import { makeReport, type PlannedChange, type Report } from '../../core/findings/report';
import { ignoredNotes } from '../../core/launcher/diff';
import { DEFINITION_SETTING } from '../../core/launcher/fields';
import { planNoop } from '../../core/rules/plan-noop';
import type { Config } from '../../core/settings/config';
import { UserError } from '../../core/util/errors';
import { plural } from '../../core/util/words';
import type { FileChange, LauncherUpdate } from '../../iac/model/contents';
import { readPaths, type ReadResult } from '../../iac/paths';
import { plannedLauncher } from '../../iac/resources/planned';
import { type Base, readBase } from './base';
import { compareWithBase } from './base-changes';
import { diffLauncherByBranch, withFamily } from './branch-changes';
import { whyNothingIsChecked } from './coverage';
import { reportOnFiles } from './files';
import { findingsBeforeChange, markPreexisting, withoutRepeatsOfPlans } from './known-findings';
import { occurrencesIn, onePerFault } from './result';

const WHOLE_TASK = '(task settings and overrides)';

interface PlannedList {
  readonly planned: readonly PlannedChange[];
  readonly notes: readonly string[];
}

function compareUpdate({ action, before, after, isTaskOpen }: LauncherUpdate, config: Config): PlannedList {
  const [earlier, later] = [withFamily(before), withFamily(after)];
  const diff = diffLauncherByBranch(before, after, config);
  // Every launcher that follows a new revision has an unknown ARN. That revision's comparison says what changes.
  const followsFamily = !after.launcher.reference && later.reference?.family === earlier.reference?.family;
  const changes = diff.changes.filter(({ path }) => path !== DEFINITION_SETTING || !followsFamily);
  const unknown = isTaskOpen ? [WHOLE_TASK] : (diff.unknown ?? []).filter((path) => path !== DEFINITION_SETTING);

  const entry = { ...plannedLauncher(action, after), changes };
  const notes = config.watchesLauncherOf(entry.family) ? ignoredNotes(entry.resource, diff) : [];
  if (unknown.length > 0) return { planned: [{ ...entry, unknown }], notes };
  return { planned: action === 'update' && changes.length === 0 ? [] : [entry], notes };
}

/** A service whose update is a no-op does not change. */
function listPlanned(changes: readonly FileChange[], findings: readonly Finding[], config: Config): PlannedList {
  const lists = changes.map((change) =>
    'before' in change ? compareUpdate(change, config) : { planned: [change], notes: [] },
  );
  const noops = findings.filter(({ rule }) => rule === planNoop.id);
  const unchanged = new Set(noops.map(({ file = '', resource }) => `${file} ${resource}`));
  const isReal = ({ file, resource, family }: PlannedChange): boolean =>
    config.watchesLauncherOf(family) && !unchanged.has(`${file} ${resource}`);
  return {
    planned: lists.flatMap(({ planned }) => planned).filter(isReal),
    notes: lists.flatMap(({ notes }) => notes),
  };
}

interface ChangeOptions {
  readonly base?: Base;
  readonly onlyNew?: boolean;
}

export function reportOnChange(
  read: ReadResult,
  { base, onlyNew }: ChangeOptions,
  config: Config,
  now: number,
): Report {
  const parts: Partial<Report>[] = [];
  const planned = read.contents.toolFiles.flatMap((one) => one.planned);
  const againstBase = base && compareWithBase(read, base, config);
  let current = reportOnFiles(read, config, now);

  if (onlyNew) {
    const foundFiles = new Set([...read.foundFiles, ...(base?.foundFiles ?? [])]);
    const prior = findingsBeforeChange({ ...read, foundFiles }, againstBase?.before, config, now);
    current = { ...current, findings: markPreexisting(current.occurrences, prior.occurrences) };
    parts.push({ notes: prior.notes });
  }
  if (againstBase) {
    const { comparisons, snapshots, notes } = againstBase;
    parts.push({ comparisons, notes, findings: onePerFault(occurrencesIn(snapshots, config, now)) });
  }

  const report = withoutRepeatsOfPlans(makeReport([current, ...parts]), read);
  const list = listPlanned([...planned, ...(againstBase?.planned ?? [])], report.findings, config);
  return { ...report, notes: [...report.notes, ...list.notes], planned: list.planned };
}

export interface CheckFlags {
  /** The folder of Terraform source that the plans were made from. */
  readonly source?: string;
  readonly base?: string;
  readonly onlyNew?: boolean;
}

/** `problems` say what could not be read. There is no report if nothing could. */
export async function checkPaths(
  paths: readonly string[],
  flags: CheckFlags,
  config: Config,
  now: number,
): Promise<{ report?: Report; problems: string[] }> {
  const read = await readPaths(paths, { source: flags.source });
  const problems = read.errors.map(({ message }) => message);
  const unread = whyNothingIsChecked(read);
  if (unread.length > 0) {
    return { problems: [...problems, 'nothing was judged, although these files declare ECS.', ...unread] };
  }
  if (read.filesRead === 0 && problems.length > 0) return { problems };
  if (read.filesRead === 0) {
    throw new UserError(
      `${paths.join(', ')}: no task definition, launcher, plan, state or template among ${plural(read.filesSkipped, 'file')}; check the path, or pass one file by name to see why it is not recognised.`,
    );
  }
  const base = flags.base === undefined ? undefined : await readBase(flags.base, paths, read.contents);
  const report = reportOnChange(read, { base, onlyNew: flags.onlyNew }, config, now);
  return { report: read.source?.locate(report) ?? report, problems };
}
