// Writes the journal. A scan never reads it.
import type { JournalEntry } from '../../../core/journal/entry';
import { type ComparedRevision, revisionEntry } from '../../../core/journal/revision-entry';
import type { WatchSettings } from '../../../core/settings/settings';
import { DEFAULTS } from '../../../core/settings/values';
import { encodeEntry } from '../../state/journal-rows';
import type { ScopeRow } from '../../state/rows';
import type { WatchContext } from './context';

/**
 * Call it before saving the row that marks these changes as seen. After a crash in between, the next scan records them
 * again under the same ids, and they are listed once.
 */
export async function recordInJournal(context: WatchContext, entries: readonly JournalEntry[]): Promise<void> {
  const { journalDays = DEFAULTS.journalDays } = context.config.settings;
  for (const entry of entries) await context.table.put(encodeEntry(entry, journalDays), undefined);
}

export function recordRevisions(context: WatchContext, compared: readonly ComparedRevision[]): Promise<void> {
  const entries = compared.map((revision) => revisionEntry(revision, context.state.scope, context.now));
  return recordInJournal(context, entries);
}

/** Entries keep the expiry that they were written with, so a longer retention holds only from now on. */
export function journalNow(
  stored: ScopeRow['history']['journal'],
  settings: WatchSettings,
  now: number,
): ScopeRow['history']['journal'] {
  const { journalDays: days = DEFAULTS.journalDays } = settings;
  if (!stored || days > stored.days) return { since: now, days };
  return { since: Math.min(stored.since, now), days };
}
