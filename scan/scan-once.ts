// A scan that keeps and sends nothing: it compares each family's newest revisions, and judges every launcher.
import { type Comparison, makeReport, type Report } from '../core/findings/report';
import { plural } from '../core/format/words';
import { judgeSeries } from '../core/revision/step';
import { type Observation, toFindings } from '../core/rules/observation';
import { affectedBy } from '../core/rules/run/launcher';
import { judgeSteps } from '../core/rules/run/steps';
import { observeFailure } from '../core/rules/scan-incomplete';
import type { Policy } from '../core/settings/policy';
import { scopeName } from '../core/util/arn';
import { unique } from '../core/util/collections';
import { byText } from '../core/util/json';
import type { Account } from './account';
import { concurrently } from './concurrently';
import { evaluateLauncher, evaluateNewest, openFamily } from './evaluate';
import { Failures } from './failures';
import { type ScanContext, type Survey, surveyAccount } from './survey';

export const DEFAULT_DEPTH = 3;

export interface ScanListeners {
  readonly onProgress?: (done: number, total: number) => void;
  readonly onListed?: (families: readonly string[]) => void;
}

interface Results {
  readonly comparisons: Comparison[];
  readonly observations: Observation[];
}

async function scanFamily(context: ScanContext, survey: Survey, family: string, depth: number): Promise<Results> {
  const { policy, failures } = context;
  const launchers = survey.launchersByFamily.get(family) ?? [];
  const cache = await openFamily(context, survey, family);
  const observations: Observation[] = [];
  for (const launcher of launchers) {
    const { conditions } = await evaluateLauncher(context, launcher, cache);
    observations.push(...conditions);
  }

  const newest = cache.reader.listed?.[0];
  if (newest === undefined) return { comparisons: [], observations };
  const series = await failures.attempt('definitions', () => cache.reader.series(newest, depth + 1));
  const steps = judgeSeries(series ?? [], policy);
  const affected = affectedBy(family, launchers);
  const { conditions } = await evaluateNewest(context, cache, affected);
  observations.push(...judgeSteps(steps, affected, policy), ...conditions);
  return { comparisons: steps.map((step) => step.comparison), observations };
}

async function scanSurveyed(
  context: ScanContext,
  survey: Survey,
  depth: number,
  onProgress: ScanListeners['onProgress'],
): Promise<Results[]> {
  const results: Results[] = [];
  const families = unique([...survey.launchersByFamily.keys(), ...(survey.listing?.families ?? [])]);
  await concurrently(families, async (family) => {
    results.push(await scanFamily(context, survey, family, depth));
    onProgress?.(results.length, families.length);
  });
  for (const launcher of survey.unresolvable) {
    const { conditions } = await evaluateLauncher(context, launcher);
    results.push({ comparisons: [], observations: [...conditions] });
  }
  return results;
}

function summaryNote({ scope }: Account, survey: Survey | undefined): string {
  const families = survey?.listing?.families ?? [];
  const launchers = survey ? [...survey.launchersByFamily.values(), survey.unresolvable].flat() : [];
  return `${scopeName(scope)}: read ${plural(families.length, 'family', 'families')} and ${plural(launchers.length, 'launcher')}.`;
}

/** `depth` is the number of pairs to compare in each family. */
export async function scanOnce(
  account: Account,
  policy: Policy,
  depth: number,
  { onProgress, onListed }: ScanListeners = {},
): Promise<Report> {
  const failures = new Failures();
  const context = { account, policy, failures };
  const survey = await surveyAccount(context);
  const results = survey ? await scanSurveyed(context, survey, depth, onProgress) : [];
  onListed?.(survey?.listing?.families ?? []);

  const comparisons = results.flatMap((result) => result.comparisons);
  comparisons.sort((a, b) => byText(a.family, b.family));
  const observations = [
    ...results.flatMap((result) => result.observations),
    ...failures.all.map((failure) => observeFailure(account.scope, failure)),
  ];
  const findings = toFindings(observations, policy, account.clock.now());
  findings.sort((a, b) => byText(a.family ?? '', b.family ?? '') || byText(a.resource, b.resource));
  const complete = failures.all.length === 0;
  return makeReport([{ complete, comparisons, findings, notes: [summaryNote(account, survey)] }]);
}
