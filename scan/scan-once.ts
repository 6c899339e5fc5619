import { scopeName } from '../core/util/arn';
import { plural } from '../core/format/words';
import { byText } from '../core/util/json';
import { judgeSteps, toFindings } from '../core/rules/run';
import type { Policy } from '../core/settings/policy';
import { type Comparison, makeReport, type Report } from '../core/findings/report';
import type { Observation } from '../core/rules/rule';
import { observeFailure } from '../core/rules/scan-incomplete';
import type { Account } from './account';
import { scan, type ScanPlan } from './scan';
import { newestPairs } from './walks';

export const DEFAULT_DEPTH = 3;

export interface ScanListeners {
  readonly onProgress?: ScanPlan['onProgress'];
  readonly onListed?: (families: readonly string[]) => void;
}

/** A scan that keeps and sends nothing: it compares each family's newest `depth` pairs, and judges every launcher. */
export async function scanOnce(
  account: Account,
  policy: Policy,
  depth: number,
  { onProgress, onListed }: ScanListeners = {},
): Promise<Report> {
  const comparisons: Comparison[] = [];
  const observations: Observation[] = [];
  let launcherCount = 0;
  const { failures, listed } = await scan(account, {
    policy,
    walk: () => newestPairs(depth, policy),
    onProgress,
    onLauncher(_, judgement) {
      launcherCount++;
      observations.push(...judgement.observations);
    },
    onFamily({ steps, affected, newest }) {
      comparisons.push(...steps.map(({ comparison }) => comparison));
      observations.push(...judgeSteps(steps, affected, policy), ...(typeof newest === 'string' ? [] : newest));
    },
  });
  onListed?.(listed);
  observations.push(...failures.map((failure) => observeFailure(account.scope, failure)));
  return makeReport([
    {
      complete: failures.length === 0,
      comparisons: comparisons.sort((a, b) => byText(a.family, b.family)),
      findings: toFindings(observations, policy, account.clock.now()).sort(
        (a, b) => byText(a.family ?? '', b.family ?? '') || byText(a.resource, b.resource),
      ),
      notes: [
        `${scopeName(account.scope)}: read ${plural(listed.length, 'family', 'families')} and ${plural(launcherCount, 'launcher')}.`,
      ],
    },
  ]);
}
