// The sentences that say whether anything runs a revision.
import type { RunState } from '../revision/step';

/** The finding's `affected` names the launchers. These sentences name none, so that like findings read alike. */
export const RUN_STATE_NOTES: Readonly<Record<RunState, readonly string[]>> = {
  running: [],
  superseded: ['A later revision is in use.'],
  'not running': ['Nothing runs it yet.'],
  unknown: ['Some launchers were not read, so it may be in use.'],
};

const ALL_NOTES = new Set(Object.values(RUN_STATE_NOTES).flat());

export const isAboutRunState = (line: string): boolean => ALL_NOTES.has(line);
