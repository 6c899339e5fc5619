// What a report says beside its findings: planned changes, ignored changes, and what was not judged.
import { type Diff, type Ignored, ignoredBySetting } from '../../../core/definition/diff/diff';
import type { PlannedChange, Report, Unjudged } from '../../../core/findings/report';
import { launcherLabel } from '../../../core/kinds';
import { revisionName } from '../../../core/revision/revision';
import type { Comparison } from '../../../core/revision/step';
import { groupBy } from '../../../core/util/collections';
import type { Json } from '../../../core/util/json';
import { clip, plural, printable } from '../../../core/util/words';
import { changeText, columns, noiseLine, type TextRow } from '../../../core/wording/changes';
import { placeInSource } from '../../../core/wording/finding';

/** Its title and lines are printable. */
export interface Remark {
  readonly label: 'planned' | 'unknown' | 'ignored' | 'unjudged';
  readonly title: string;
  readonly rows?: readonly TextRow[];
  readonly lines: readonly string[];
  /** If it is about one. */
  readonly family?: string;
}

export const remarkLines = ({ rows = [], lines }: Remark): string[] => [...rowLines(rows), ...lines];

function plannedName({ kind, name, targetId }: PlannedChange): string {
  return kind === 'definition' ? `Task definition ${name}` : launcherLabel({ kind, name, targetId });
}

const placeOf = ({ file, resource }: PlannedChange): string =>
  resource.startsWith(file) ? resource : `${file}: ${resource}`;

function whatHappens({ action, kind, changes }: PlannedChange): string {
  const becomes = (path: string, value: Json): boolean =>
    changes.some((change) => change.path === path && change.after === value);
  if (action === 'create') return 'would be added';
  if (action === 'delete') return 'would be deleted';
  if (action === 'replace') return 'would be replaced';
  if (becomes('desiredCount', 0)) return 'would be scaled to zero';
  if (becomes('enabled', false)) return kind === 'service' ? 'would be scaled to zero' : 'would be switched off';
  if (becomes('enabled', true) && kind !== 'service') return 'would be switched on';
  return changes.length > 0 ? 'would change' : 'may change';
}

function plannedRemark(planned: PlannedChange): Remark {
  return {
    label: 'planned',
    title: printable(`${plannedName(planned)} ${whatHappens(planned)}`),
    rows: differenceRows(planned),
    lines: [printable(`In ${placeOf(planned)}.`)],
    family: planned.family,
  };
}

/** Several additions, or several deletions, are one remark. */
function listRemarks(all: readonly PlannedChange[]): Remark[] {
  const [first, second] = all;
  if (!first || !second) return all.map(plannedRemark);
  const rows = all.map((one): TextRow => [plannedName(one), placeOf(one)]);
  return [{ label: 'planned', title: `${plural(all.length, 'resource')} ${whatHappens(first)}`, rows, lines: [] }];
}

/** What stops running comes first. */
function plannedRemarks(planned: readonly PlannedChange[]): Remark[] {
  const withAction = (...actions: PlannedChange['action'][]): PlannedChange[] =>
    planned.filter(({ action }) => actions.includes(action));
  return [
    ...listRemarks(withAction('delete')),
    ...withAction('update', 'replace').map(plannedRemark),
    ...listRemarks(withAction('create')),
  ];
}

function comparisonRemarks(comparison: Comparison, hasFinding: boolean): Remark[] {
  const { kind, family, to, resource, file } = comparison;
  const name = printable(to === null ? resource : revisionName({ family, number: to }));
  const remarks: Remark[] = [];
  const isPlanned = to === null && !hasFinding;
  if (isPlanned && kind !== 'noop' && kind !== 'ignored') {
    const place = file === undefined || resource.startsWith(file) ? [] : [printable(`in ${file}`)];
    const details = { rows: differenceRows(comparison), lines: [...noiseLine(comparison), ...place], family };
    if (kind === 'unknown') {
      remarks.push({ label: 'unknown', title: `Cannot tell whether ${name} changes`, ...details });
    } else remarks.push({ label: 'planned', title: `${name} would change`, ...details });
  }

  const bySetting = ignoredBySetting(comparison);
  if (bySetting.length > 0) {
    const title = `${name} has ${plural(bySetting.length, 'change')} that the settings ignore`;
    remarks.push({ label: 'ignored', title, rows: ignoredRows(bySetting), lines: [], family });
  }
  return remarks;
}

/** What no finding reports: a plan's real changes, those with an unknown result, and the changes that the settings ignore. */
export function changeRemarks({ comparisons, findings, planned = [] }: Report): Remark[] {
  const reported = new Set(findings.filter(({ changes }) => changes).map(({ resource }) => resource));
  const ofDefinitions = comparisons.flatMap((one) => comparisonRemarks(one, reported.has(one.resource)));
  return [...plannedRemarks(planned), ...ofDefinitions];
}

/** Resources that are unjudged for the same reason are listed together. */
export function unjudgedRemarks({ unjudged }: Report): Remark[] {
  function lineOf({ file, resource, location }: Unjudged): string {
    if (resource === file) return printable(file);
    return location ? placeInSource(location, resource) : printable(`${file}: ${resource}`);
  }
  return [...groupBy(unjudged, ({ reason }) => reason)].map(([reason, alike]) => {
    const noun = alike.every(({ file, resource }) => resource === file) ? 'file' : 'resource';
    const subject = alike.length === 1 ? alike[0].resource : plural(alike.length, noun);
    return { label: 'unjudged', title: printable(`${subject}: ${reason}`), lines: alike.map(lineOf) };
  });
}

const MAX_PATH_WIDTH = 70;
const MAX_VALUE_WIDTH = 400;
const MAX_IGNORED_VALUE_WIDTH = 60;

const valueText = (value: Ignored['before']): string =>
  value === undefined ? 'absent' : clip(JSON.stringify(value), MAX_IGNORED_VALUE_WIDTH);

function ignoredText({ reason, before, after, hidden }: Ignored): string {
  if (hidden || (before === undefined && after === undefined)) return reason;
  return `${valueText(before)} -> ${valueText(after)}: ${reason}`;
}

export const ignoredRows = (ignored: readonly Ignored[]): TextRow[] =>
  ignored.map((one) => [one.path, ignoredText(one)]);

/** The real changes by their full path, which is what the "ignore" setting takes, and the values that are unknown. */
export const differenceRows = ({ changes, unknown = [] }: Pick<Diff, 'changes' | 'unknown'>): TextRow[] => [
  ...changes.map((change): TextRow => [change.path, changeText(change, MAX_VALUE_WIDTH)]),
  ...unknown.map((path): TextRow => [path, 'cannot tell: known only after apply']),
];

export const rowLines = (rows: readonly TextRow[]): string[] => columns(rows, MAX_PATH_WIDTH);
