import { SingleBar } from 'cli-progress';
import { sum } from '../../core/util/collections';

export interface ProgressBar {
  /** Reports how far one of the scopes has come. */
  update(scope: string, done: number, total: number): void;
  stop(): void;
}

interface Counts {
  readonly done: number;
  readonly total: number;
}

const QUIET_MILLISECONDS = 1_000;

/** A bar on standard error, if that is a terminal and the scan turns out to be long. */
export function startProgress(): ProgressBar {
  const bar = new SingleBar({
    stream: process.stderr,
    clearOnComplete: true,
    format: 'Scanning {bar} {value}/{total} families',
    barsize: 30,
    linewrap: true,
    emptyOnZero: true,
  });
  const scopes = new Map<string, Counts>();
  const count = (which: keyof Counts): number => sum([...scopes.values()].map((counts) => counts[which]));
  const timer = setTimeout(() => bar.start(count('total'), count('done')), QUIET_MILLISECONDS);
  return {
    update(scope, done, total) {
      scopes.set(scope, { done, total });
      if (!bar.isActive) return;
      bar.setTotal(count('total'));
      bar.update(count('done'));
    },
    stop() {
      clearTimeout(timer);
      bar.stop();
    },
  };
}
