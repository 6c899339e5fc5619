// Works out which saved definitions follow one another. Two environments' files of one family do not.
import { basename, dirname } from 'node:path';
import { canonicalize, fingerprint } from '../../core/definition/schema/canonical';
import { toRevision } from '../../core/revision/revision';
import { parseArn, scopeName } from '../../core/util/arn';
import { groupBy, unique } from '../../core/util/collections';
import type { FileDefinition } from '../../iac/model/contents';
import { fileList } from './result';

interface Histories {
  /** Each is oldest first. */
  readonly series: readonly (readonly FileDefinition[])[];
  readonly notes: readonly string[];
}

/** Registered revisions by number, each once; then those not registered yet, in the order given. */
export function inOrder(definitions: readonly FileDefinition[]): FileDefinition[] {
  // Of two copies of a revision, the deregistered one is the later.
  const activeFirst = definitions.toSorted((a, b) => Number(b.active) - Number(a.active));
  const byNumber = new Map<number, FileDefinition>();
  for (const definition of activeFirst) {
    if (definition.number !== undefined) byNumber.set(definition.number, definition);
  }
  const registered = [...byNumber].sort(([a], [b]) => a - b).map(([, definition]) => definition);
  const unregistered = definitions.filter(({ number }) => number === undefined);
  return [...registered, ...unregistered];
}

const fingerprintOf = ({ body }: FileDefinition): string => fingerprint(canonicalize(body));

/** A revision cannot change, so a later copy that differs was edited, and is input for the next one. */
function editedCopiesAsInput(definitions: readonly FileDefinition[]): {
  all: FileDefinition[];
  edited: Set<FileDefinition>;
} {
  const originals = new Map<number, FileDefinition>();
  const edited = new Set<FileDefinition>();
  const all = definitions.map((definition) => {
    const { number, file = '', terraform } = definition;
    // A state holds a revision as the provider words it, and is never edited into a new one.
    if (number === undefined || terraform) return definition;
    const original = originals.get(number);
    if (!original) originals.set(number, definition);
    if (!original || fingerprintOf(original) === fingerprintOf(definition)) return definition;
    const copy = { ...definition, number: undefined, resource: file, registeredAt: undefined, registeredBy: undefined };
    edited.add(copy);
    return copy;
  });
  return { all, edited };
}

/** A definition that names no account joins its family's, if there is just one. */
function splitByScope(family: FileDefinition[]): FileDefinition[][] {
  const byScope = groupBy(family, ({ scope }) => scope && scopeName(scope));
  if (byScope.size === 2 && byScope.has(undefined)) return [family];
  return [...byScope.values()];
}

/** ECS takes only roles of the definition's own account. */
const accountOf = ({ scope, body }: FileDefinition): string | undefined =>
  scope?.account ?? parseArn(body.executionRoleArn)?.account ?? parseArn(body.taskRoleArn)?.account;

function splitByAccount(family: FileDefinition[]): FileDefinition[][] {
  const accounts = unique(family.flatMap((definition) => accountOf(definition) ?? []));
  return accounts.length > 1 ? [...groupBy(family, accountOf).values()] : [family];
}

/** The same for web-9.json and web-10.json. The number in a region's name, or in that of `dev2`, is no place in a series. */
function seriesName({ file = '' }: FileDefinition): string {
  const name = basename(file).replace(
    /[a-z]{2}(-[a-z]+)+-\d\b|(dev|test|qa|uat|stag(e|ing)|prod|env)\d+|\d+/gi,
    (match) => (/^\d/.test(match) ? '#' : match),
  );
  return `${dirname(file)} ${name}`;
}

/** `found` holds the files that were found in a folder. Those that the user named follow one another as given. */
function seriesOf(family: FileDefinition[], found: ReadonlySet<string>): FileDefinition[][] {
  const { all, edited } = editedCopiesAsInput(family);
  const isUnordered = (one: FileDefinition): boolean =>
    one.number === undefined && !edited.has(one) && found.has(one.file ?? '');
  const unordered = groupBy(all.filter(isUnordered), seriesName);
  if (unordered.size <= 1) return [inOrder(all)];
  const rest = all.filter((definition) => !isUnordered(definition));
  return [inOrder(rest), ...unordered.values()].filter((series) => series.length > 0);
}

function separateFilesNote(family: string, series: readonly FileDefinition[][]): string {
  const files = series.flatMap((one) => one.at(-1)?.file ?? []);
  return `${fileList(files)} each define ${family}, and were checked separately. To compare them, pass them oldest first, or use drift-watch diff.`;
}

/** A folder does not show which of two copies of a revision is the edited one, so the earlier file is judged too. */
function otherCopy(series: readonly FileDefinition[], found: ReadonlySet<string>): FileDefinition[][] {
  const [original, copy] = series.slice(-2);
  if (!original?.editable || !copy || !found.has(original.file ?? '')) return [];
  const areCopies =
    copy.number === undefined && original.number !== undefined && toRevision(copy.body).number === original.number;
  return areCopies ? [[original]] : [];
}

export function histories(definitions: readonly FileDefinition[], found: ReadonlySet<string>): Histories {
  const saved = definitions.filter(({ declared }) => !declared);
  const all: FileDefinition[][] = [];
  const notes: string[] = [];
  for (const family of [...groupBy(saved, (one) => one.family).values()].flatMap(splitByScope)) {
    const isAllFound = family.every(({ file = '' }) => found.has(file));
    const series = (isAllFound ? splitByAccount(family) : [family]).flatMap((part) => seriesOf(part, found));
    for (const one of series) all.push(one, ...otherCopy(one, found));
    if (series.length > 1) notes.push(separateFilesNote(family[0]?.family ?? '', series));
  }
  return { series: all, notes };
}
