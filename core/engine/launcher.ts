// Runs the launcher rules.
import { type Affected, worstFirst } from '../findings/finding';
import { hasEnded, kindInWords, type Launch, type Launcher, launcherId } from '../launcher/launcher';
import type { RuleId } from '../rules';
import type { Config } from '../settings/config';
import { leadingWithin, unique } from '../util/collections';
import { byteSize, stableJson } from '../util/json';
import { iso } from '../util/time';
import { plural } from '../util/words';
import { type Evaluation, NOTHING_FOUND, type Observation, observe, type Subject } from './observation';
import type { Draft } from './rule';

/** A definition has at most 10 containers, so this only bounds what is stored of an absurd override. */
const MAX_FINDINGS_PER_RULE = 20;
const MAX_BYTES_PER_LAUNCHER = 90_000;

export function launcherSubject(launcher: Launcher): Subject {
  const { scope, resource, targetId, file, reference, modifiedAt } = launcher;
  return { id: launcherId(launcher), scope, resource, targetId, file, family: reference?.family, at: iso(modifiedAt) };
}

function onePerPart(drafts: readonly Draft[]): Draft[] {
  const byPart = new Map(drafts.map((draft) => [draft.part, draft]));
  return [...byPart.values()].slice(0, MAX_FINDINGS_PER_RULE);
}

function loweredIfDisabled(draft: Draft, { enabled, kind }: Launcher): Draft {
  if (enabled) return draft;
  return { ...draft, severity: 'info', evidence: [...draft.evidence, `The ${kindInWords(kind)} is switched off.`] };
}

/** Keeps each rule's first finding, so that no rule falls silent, and then the worst of the rest that fit. */
function withinSizeLimit(conditions: readonly Observation[]): readonly Observation[] {
  const firsts = conditions.filter(({ finding }, index) => finding.rule !== conditions[index - 1]?.finding.rule);
  const rest = conditions.filter((condition) => !firsts.includes(condition));
  if (rest.length === 0) return conditions;
  rest.sort((a, b) => worstFirst(a.finding, b.finding));
  const fitting = leadingWithin(rest, MAX_BYTES_PER_LAUNCHER - byteSize(firsts));
  const dropped = rest.slice(fitting.length);

  const kept = conditions.filter((condition) => !dropped.includes(condition));
  return kept.map((condition) => {
    const { finding } = condition;
    const count = dropped.filter((other) => other.finding.rule === finding.rule).length;
    if (count === 0 || !firsts.includes(condition)) return condition;
    const evidence = [...finding.evidence, `${plural(count, 'more finding')} of this rule did not fit.`];
    return { ...condition, finding: { ...finding, evidence } };
  });
}

/** `by` is whoever has just changed the launcher, if that is known. */
export function judgeLaunch(launch: Launch, config: Config, now: number, by?: string): Evaluation {
  if (hasEnded(launch.launcher, now)) return NOTHING_FOUND;
  const subject = { by, ...launcherSubject(launch.launcher) };
  const conditions: Observation[] = [];
  const undecided: RuleId[] = [];
  for (const rule of config.rules) {
    const verdict = rule.checkLauncher?.(launch) ?? [];
    if (verdict === 'cannot tell') {
      undecided.push(rule.id);
      continue;
    }
    if (verdict.length === 0) continue;
    const failsDeploy = rule.failsDeploy && launch.launcher.pending;
    for (const draft of onePerPart(verdict)) {
      conditions.push(observe(rule, subject, failsDeploy ? draft : loweredIfDisabled(draft, launch.launcher)));
    }
  }
  return { conditions: withinSizeLimit(conditions), events: [], undecided };
}

/** The launchers that run a family, and on which revision. */
export function affectedBy(family: string, launchers: readonly Launcher[], now: number): Affected[] {
  const current = launchers.filter((launcher) => !hasEnded(launcher, now));
  const affected = current.flatMap(({ kind, name, resource, reference, alsoRuns = [] }) => {
    const ofFamily = [reference, ...alsoRuns].filter((run) => run?.family === family);
    const revisions = unique(ofFamily.map((run) => run?.revision ?? 'newest'));
    return revisions.map((revision): Affected => ({ kind, name, resource, revision }));
  });
  // Several states of one machine may run the same revision.
  const identityOf = (entry: Affected, index: number): unknown =>
    entry.kind === 'state-machine' ? stableJson(entry) : index;
  return [...new Map(affected.map((entry, index) => [identityOf(entry, index), entry])).values()];
}
