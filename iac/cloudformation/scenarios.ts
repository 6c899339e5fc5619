// The cases in which a resource is judged: one for each branch of each Fn::If in it.
// Conditions that a branch does not depend on stay open, so no fault is made up from a combination that nobody deploys.
import type { Json, JsonObject } from '../../core/util/json';
import { ifIn, nameIn } from './calls';
import { type Conditions, Scenario } from './conditions';

export const MAX_SCENARIOS = 200;

/** What holds whenever the resource exists. */
export function scenarioOf({ Condition }: JsonObject, conditions: Conditions): Scenario {
  const anything = new Scenario();
  if (Condition === undefined) return anything;
  return anything.assuming(conditions.named(Condition), true, nameIn(Condition) ?? '?') ?? anything;
}

/** Those that lead from `start` into each branch. It stops at one more than the limit. */
export function branchScenarios(value: Json, start: Scenario, conditions: Conditions): Scenario[] {
  const found = new Map<string, Scenario>();

  function visit(inner: Json | undefined, scenario: Scenario): void {
    if (typeof inner !== 'object' || inner === null || found.size > MAX_SCENARIOS) return;
    const choice = ifIn(inner);
    if (!choice) {
      for (const child of Object.values(inner)) visit(child, scenario);
      return;
    }
    for (const truth of [true, false]) {
      const next = scenario.assuming(conditions.named(choice.condition), truth, nameIn(choice.condition) ?? '?');
      if (!next) continue;
      found.set(next.id, next);
      visit(truth ? choice.whenTrue : choice.whenFalse, next);
    }
  }

  visit(value, start);
  return [...found.values()];
}
