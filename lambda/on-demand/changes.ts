// The `changes` payload: the journal's entries in a window, and what it could not see.
import type { Clock } from '../../aws/client/timing';
import { type ChangeList, type ChangesPart, makeChangeList } from '../../core/journal/changes';
import type { JournalEntry } from '../../core/journal/entry';
import { parseWindow } from '../../core/journal/window';
import { familyFilter } from '../../core/settings/config';
import { isInScope } from '../../core/settings/scopes';
import type { WatchSettings } from '../../core/settings/settings';
import { DEFAULTS } from '../../core/settings/values';
import type { Scope } from '../../core/util/arn';
import { globs } from '../../core/util/glob';
import { DAY } from '../../core/util/time';
import { readHealth } from '../state/health';
import type { Table } from '../state/table';
import { journalCoverage } from './journal-coverage';
import { readJournal } from './journal-reader';
import type { PayloadOf } from './shared/payload';

export interface ChangesSource {
  readonly table: Table;
  /** The watched scopes that the payload means. */
  readonly scopes: readonly Scope[];
  readonly settings: WatchSettings;
  readonly clock: Clock;
  readonly deadline: number;
  /** For the entries. */
  readonly maxBytes?: number;
}

/** Leaves room for the notes within Lambda's 6 MB. */
const MAX_ENTRIES_BYTES = 5_500_000;
const PLAIN_NAME = /^[\w-]+$/;

function entryFilter(payload: PayloadOf<'changes'>): (entry: JournalEntry) => boolean {
  const { family } = payload;
  if (family === undefined) return (entry) => isInScope(entry, payload);
  const matches = globs([family]);
  return (entry) => isInScope(entry, payload) && entry.family !== undefined && matches(entry.family);
}

/** What the settings keep out of the journal. */
function unwatched({ families, skipLaunchers = [] }: WatchSettings, family: string | undefined): ChangesPart {
  const notes = skipLaunchers.map(({ kind }) => `The "skipLaunchers" setting leaves out launchers of kind ${kind}.`);
  if (family === undefined || !PLAIN_NAME.test(family)) {
    if (families) notes.push('Only families that the "families" setting includes are listed.');
    return { notes };
  }
  if (familyFilter(families)(family)) return { notes };
  return { notes, gaps: [`The family ${family} is not watched: the "families" setting leaves it out.`] };
}

export async function readChanges(payload: PayloadOf<'changes'>, source: ChangesSource): Promise<ChangeList> {
  const { table, scopes, settings, clock, deadline, maxBytes = MAX_ENTRIES_BYTES } = source;
  const now = clock.now();
  const window = parseWindow(payload, now);
  // Read first, so that a scan that ends meanwhile cannot vouch for entries that were not there yet.
  const watched = await readHealth(table, scopes, settings, now);

  const { journalDays = DEFAULTS.journalDays } = settings;
  const kept = { ...window, since: Math.max(window.since, now - journalDays * DAY) };
  const parts = [journalCoverage(watched, kept, now), unwatched(settings, payload.family)];
  if (window.since < kept.since) {
    parts.push({ gaps: [`Changes older than "journalDays" (${journalDays}) are no longer kept.`] });
  }
  if (kept.since <= kept.until) {
    parts.push(await readJournal(table, { window: kept, isWanted: entryFilter(payload), clock, deadline, maxBytes }));
  }
  return makeChangeList(window, parts);
}
