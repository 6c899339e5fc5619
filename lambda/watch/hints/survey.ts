// Reads what hints point at, and nothing else. Its survey covers only that, so only that can resolve.
import { concurrently } from '../../../aws/client/timing';
import type { LauncherReading } from '../../../aws/inventory/launcher-reading';
import type { KindCoverage } from '../../../aws/inventory/launcher-round';
import type { Listing } from '../../../aws/inventory/listing';
import { familyRunBy, type Survey, watchedKinds } from '../../../aws/inventory/survey';
import { listNewest } from '../../../aws/revisions/definitions';
import { familyNamedBy, type HintSubject } from '../../../core/events/hint';
import { KINDS } from '../../../core/kinds';
import { LAUNCHER_KINDS, type LauncherKind } from '../../../core/launcher/launcher';
import { groupBy, unique } from '../../../core/util/collections';
import { listingMark, needsEvaluation } from '../shared/checked';
import type { WatchContext } from '../shared/context';

/** The scheduled scan reads the rest of a family's launchers. */
const MAX_LAUNCHERS_OF_FAMILIES = 100;

interface LauncherAddress {
  readonly kind: LauncherKind;
  readonly address: string;
}

const kindsOf = ({ config, state }: WatchContext): LauncherKind[] => watchedKinds(config.settings, state.scope.region);

async function readAddresses(
  context: WatchContext,
  reading: LauncherReading,
  launchers: readonly LauncherAddress[],
): Promise<void> {
  await concurrently(
    groupBy(launchers, ({ kind }) => kind),
    ([kind, ofKind]) => {
      const addresses = unique(ofKind.map(({ address }) => address)).filter(KINDS[kind].address.isWhole);
      const resources = addresses.map((address) => ({ address }));
      return reading.read(kind, resources, context.aws.deadline);
    },
  );
}

/**
 * False for a refusal, which names nothing to read, and for what the settings leave out. Also false for a call on a
 * resource that launches no task, if that call cannot make it launch one.
 */
export function isWorthReading(context: WatchContext, subject: HintSubject, known: ReadonlySet<string>): boolean {
  if (subject.type === 'refusal') return false;
  const family = familyNamedBy(subject);
  if (family !== undefined) return context.config.watches(family);
  if (subject.type !== 'launcher') return true;
  return kindsOf(context).includes(subject.kind) && (subject.mayBeNew === true || known.has(subject.address));
}

async function listFamilies({ aws, failures }: WatchContext, families: readonly string[]): Promise<Listing> {
  const found = new Map<string, number[] | undefined>();
  const list = async (family: string): Promise<void> => {
    found.set(family, await failures.attempt('definitions', () => listNewest(aws, family, 'ACTIVE')));
  };
  await concurrently(families, list, aws.concurrency);
  return { families: families.filter((family) => found.get(family)?.length), active: (family) => found.get(family) };
}

/** The known launchers of the listed families that have to be evaluated again. */
function dueLaunchers({ state, version, now }: WatchContext, listing: Listing): LauncherAddress[] {
  const due: LauncherAddress[] = [];
  for (const summary of state.summaries.values()) {
    const { launcher } = summary;
    const active = launcher?.family === undefined ? undefined : listing.active(launcher.family);
    if (!launcher || !active) continue;
    if (needsEvaluation(summary, { version, listing: listingMark(active, launcher.revision) }, now)) due.push(launcher);
  }
  return due;
}

/** The index then knows every launcher, apart from those that changed since. */
function lastScanCoveredAll(context: WatchContext): boolean {
  const { complete = false, notes = [] } = context.state.own.row.health.lastScan ?? {};
  return complete && notes.length === 0 && kindsOf(context).length === LAUNCHER_KINDS.length;
}

/** `reading` may hold launchers already. Their families are covered too. */
export async function surveySubjects(
  context: WatchContext,
  reading: LauncherReading,
  subjects: readonly HintSubject[],
): Promise<Survey> {
  const { state, config, failures } = context;
  const hintedLaunchers = subjects.filter((subject) => subject.type === 'launcher');
  await readAddresses(context, reading, hintedLaunchers);

  const named = subjects.flatMap((subject) => familyNamedBy(subject) ?? []);
  const launched = reading.all.flatMap(({ launcher }) => familyRunBy(launcher, state.scope) ?? []);
  const listing = await listFamilies(context, unique([...named, ...launched]).filter(config.watches));
  const due = dueLaunchers(context, listing).filter(({ address }) => !reading.wasAttempted(address));
  await readAddresses(context, reading, due.slice(0, MAX_LAUNCHERS_OF_FAMILIES));

  const nothingListed: KindCoverage = { listed: new Set(), wasAnswered: false, isWhole: false };
  const coverage = new Map(kindsOf(context).map((kind) => [kind, nothingListed]));
  const hasReadAllDue = due.length <= MAX_LAUNCHERS_OF_FAMILIES && failures.all.length === 0;
  return { reading, coverage, listing, knowsOtherLaunchers: hasReadAllDue && lastScanCoveredAll(context) };
}
