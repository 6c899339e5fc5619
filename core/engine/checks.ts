// Builds a rule's check from a function on one thing: a definition, a step, or a launcher.
// Every rule sees every snapshot, so these are loops: `flatMap` is several times slower.
import type { Facts } from '../definition/analysis/facts';
import { type About, aboutLauncher, aboutRevision, type Draft, tagged } from '../findings/draft';
import type { LauncherChange } from '../launcher/change';
import {
  type FoundTarget,
  kindInWords,
  type Launch,
  type Launcher,
  launcherId,
  type Target,
} from '../launcher/launcher';
import { factsOfRevision, type Revision, revisionName } from '../revision/revision';
import type { Step } from '../revision/step';
import type { Scope } from '../util/arn';
import { iso } from '../util/time';
import type { Check, Result, RuleConfig } from './rule';

/** Findings on one thing. */
export type Verdict = readonly Draft[] | 'cannot tell';

export interface DefinitionRuleInput {
  readonly revision: Revision;
  readonly facts: Facts;
}

export interface StepInput {
  readonly step: Step;
  readonly config: RuleConfig;
  /** For a condition: how many of the family's revisions have raised it so far. */
  readonly earlierCount: number;
  readonly inProduction?: boolean;
}

export function allOf(...checks: Check[]): Check {
  return (snapshot, config, rule) => {
    let results: readonly Result[] = [];
    for (const check of checks) results = results.concat(check(snapshot, config, rule));
    return results;
  };
}

/** The check may depend on nothing but the definition: the watch does not repeat it on one that has passed. */
export function eachDefinition(check: (input: DefinitionRuleInput) => readonly Draft[]): Check {
  return ({ definition: revision, isDefinitionInDoubt, affected }) => {
    const results: Result[] = isDefinitionInDoubt ? ['cannot tell'] : [];
    if (!revision) return results;
    // A plan or template may declare several definitions of one family.
    const id = revision.declared ? revision.resource : revision.family;
    for (const draft of check({ revision, facts: factsOfRevision(revision) })) {
      results.push({ about: aboutRevision(revision, id, affected), draft });
    }
    return results;
  };
}

export function eachNewFamily(check: (input: { readonly revision: Revision }) => readonly Draft[]): Check {
  return ({ firstRevision: revision, affected }) => {
    if (!revision) return [];
    const about = aboutRevision(revision, revisionName(revision), affected);
    return check({ revision }).map((draft) => ({ about, draft }));
  };
}

/** An event is about its revision. A condition is about the family, and only the latest step that raises it counts. */
export function eachStep(check: (input: StepInput) => readonly Draft[]): Check {
  return ({ steps, affected, earlierCounts, inProduction }, config, { id, kind }) => {
    if (!steps) return [];
    let count = earlierCounts?.get(id) ?? 0;
    const results = new Map<string, Result>();
    for (const step of steps) {
      const { revision } = step;
      const subjectId = kind === 'event' ? revisionName(revision) : revision.family;
      for (const draft of check({ step, config, earlierCount: count, inProduction })) {
        const counted = kind === 'event' ? draft : { ...draft, count: ++count };
        results.set([revision.file, subjectId, draft.part].join(), {
          about: aboutRevision(revision, subjectId, affected),
          draft: counted,
        });
      }
    }
    return [...results.values()];
  };
}

/** A definition has at most 10 containers, so this only bounds what is stored of an absurd override. */
const MAX_FINDINGS_PER_RULE = 20;

function onePerPart(drafts: readonly Draft[]): readonly Draft[] {
  if (drafts.length <= 1) return drafts;
  const byPart = new Map(drafts.map((draft) => [draft.part, draft]));
  return [...byPart.values()].slice(0, MAX_FINDINGS_PER_RULE);
}

function loweredIfDisabled(draft: Draft, { enabled, kind }: Launcher): Draft {
  if (enabled) return draft;
  const note = tagged(`The ${kindInWords(kind)} is switched off.`, 'off');
  return { ...draft, severity: 'info', evidence: [...draft.evidence, note] };
}

interface LauncherCheckOptions {
  /** ECS refuses to create or update such a service, so a desired count of 0 does not lower the severity. */
  readonly failsDeploy?: true;
}

export function eachLauncher(check: (launch: Launch) => Verdict, { failsDeploy }: LauncherCheckOptions = {}): Check {
  return ({ launches = [] }) => {
    const results: Result[] = [];
    for (const launch of launches) {
      const { launcher, by } = launch;
      const verdict = check(launch);
      if (verdict === 'cannot tell') {
        results.push(verdict);
        continue;
      }
      const keepsSeverity = failsDeploy && launcher.pending;
      for (const draft of onePerPart(verdict)) {
        results.push({
          about: aboutLauncher(launcher, by),
          draft: keepsSeverity ? draft : loweredIfDisabled(draft, launcher),
        });
      }
    }
    return results;
  };
}

/** Runs a check that needs the launcher's definition, if that was found. */
export function withDefinition(target: Target, check: (found: FoundTarget) => Verdict): Verdict {
  if (target.state === 'found') return check(target);
  return target.state === 'unresolvable' ? [] : 'cannot tell';
}

function aboutChange({ launcher, edit, occurrence, by, at }: LauncherChange, scope: Scope | undefined): About {
  const about = aboutLauncher(launcher, by);
  // A launcher that is pointed elsewhere is still the business of whoever owns the family that it ran.
  const earlierFamily = edit?.type === 'modified' ? edit.before.reference?.family : undefined;
  return {
    ...about,
    id: occurrence === undefined ? about.id : `${launcherId(launcher)}/${occurrence}`,
    scope: about.scope ?? scope,
    family: earlierFamily ?? about.family,
    at: iso(at),
  };
}

export function eachLauncherChange(check: (change: LauncherChange, inProduction?: boolean) => readonly Draft[]): Check {
  return ({ launcherChanges = [], scope, inProduction }) => {
    const results: Result[] = [];
    for (const change of launcherChanges) {
      for (const draft of check(change, inProduction)) results.push({ about: aboutChange(change, scope), draft });
    }
    return results;
  };
}
