// What the steps of one scheduled scan share, and the one way in which they change a row.
import type { ScanContext } from '../../scan/survey';
import type { ScopeRow, StateRow } from '../state/rows';
import type { ScopeState } from '../state/scope-state';
import { applyEvaluation, type LifecycleContext, type RowEvaluation } from './lifecycle';
import type { Outgoing } from './outbox';

export interface WatchContext extends ScanContext, LifecycleContext {
  readonly state: ScopeState;
  /** As it was when the scan began. */
  readonly scopeRow: ScopeRow;
  /** Collected as rows are evaluated, and sent last. */
  readonly resolutions: Outgoing[];
  readonly evaluatedKeys: Set<string>;
}

/** The row with its conditions and outbox brought up to date. It is not stored yet. */
export function evaluated<R extends StateRow>(
  context: WatchContext,
  key: string,
  row: R,
  evaluation: RowEvaluation,
): R {
  const { conditions, outbox, resolutions } = applyEvaluation(row, evaluation, context);
  context.evaluatedKeys.add(key);
  context.resolutions.push(...resolutions.map((finding) => ({ rowKey: key, finding })));
  return { ...row, conditions, outbox };
}

/** Stores a row and the alerts that the evaluation raises, in one write. */
export function commit(context: WatchContext, key: string, row: StateRow, evaluation: RowEvaluation): Promise<void> {
  return context.state.save(key, evaluated(context, key, row, evaluation));
}
