// What the steps of one scheduled scan share, and the one way in which they change a row.
import type { AlertFinding } from '../../core/findings/alert';
import type { ScanContext } from '../../scan/context';
import type { Publish } from '../notify/send';
import type { AlertState } from '../state/rows';
import type { ScopeState } from '../state/scope-state';
import type { Table } from '../state/table';
import { applyEvaluation, type LifecycleContext, type RowEvaluation } from './lifecycle';

export interface WatchContext extends ScanContext, LifecycleContext {
  readonly state: ScopeState;
  /** For the journal. Every other row is written through `state`. */
  readonly table: Table;
  readonly publish: Publish;
  /** Changes with the release, its rules and the settings. A row that was checked under another is checked again. */
  readonly version: string;
  /** By row key. They are collected as rows are evaluated, and sent last. */
  readonly resolutions: Map<string, readonly AlertFinding[]>;
}

/** A row's conditions and outbox, brought up to date. They are stored with the rest of the row, in one write. */
export function alertStateAfter(
  context: WatchContext,
  key: string,
  before: AlertState,
  evaluation: RowEvaluation,
): AlertState {
  const { conditions, outbox, resolutions } = applyEvaluation(before, evaluation, context);
  if (resolutions.length > 0) context.resolutions.set(key, resolutions);
  else context.resolutions.delete(key);
  return { conditions, outbox };
}
