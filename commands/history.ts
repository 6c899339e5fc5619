// Reads what a person asks for by name: one revision, or a family's history.
import { Failures, outOfTime } from '../aws/client/failures';
import type { ScopeClient } from '../aws/client/scope-client';
import { surveyLaunchers, unfinishedParts } from '../aws/inventory/survey';
import { listNewest } from '../aws/revisions/definitions';
import { FamilyReader } from '../aws/revisions/family-reader';
import { compareWithLookBack } from '../aws/revisions/look-back';
import { foldHistory, type History } from '../core/journal/history';
import { kindInWords } from '../core/launcher/launcher';
import { affectedBy } from '../core/launcher/usage';
import { describeFailure } from '../core/reads/failure';
import type { Revision } from '../core/revision/revision';
import type { Config } from '../core/settings/config';
import { parseReference, pointsInto, type Reference, referenceName, scopeName } from '../core/util/arn';
import { UserError } from '../core/util/errors';
import { clip } from '../core/util/words';
import { joinNotes } from '../core/wording/subject';

export const DEFAULT_HISTORY = 20;

export function requireReference(text: string): Reference {
  const reference = parseReference(text);
  if (!reference) {
    throw new UserError(`"${clip(text, 80)}" names no task definition: give a family, family:revision or an ARN.`);
  }
  return reference;
}

export async function readRevision(aws: ScopeClient, reference: Reference): Promise<Revision> {
  await aws.signIn();
  const revision = await new FamilyReader(aws, reference.family).describe(reference.revision);
  if (revision) return revision;
  const what =
    reference.revision === undefined
      ? `family ${reference.family} has no ACTIVE revision`
      : `there is no revision ${referenceName(reference)}`;
  throw new UserError(`${what} in ${scopeName(aws.scope)}: check the name, the region and the account.`);
}

export async function readHistory(aws: ScopeClient, family: string, limit: number, config: Config): Promise<History> {
  const { scope } = aws;
  await aws.signIn();
  const [active, inactive] = await Promise.all([
    listNewest(aws, family, 'ACTIVE'),
    listNewest(aws, family, 'INACTIVE'),
  ]);
  // Both lists serve to find the way across a long run of deleted revisions.
  const numbers = [...active, ...inactive].sort((a, b) => b - a);
  if (numbers[0] === undefined) {
    throw new UserError(
      `there is no family ${family} in ${scopeName(scope)}: check the name, the region and the account.`,
    );
  }

  const failures = new Failures();
  const reader = new FamilyReader(aws, family, numbers);
  const [series, survey] = await Promise.all([
    reader.series(numbers[0], limit + 1),
    surveyLaunchers({ aws, config, failures }),
  ]);
  for (const part of unfinishedParts(survey)) failures.add(part, outOfTime());
  const launchers = survey.reading.all.map(({ launcher }) => launcher);
  const here = launchers.filter(({ reference }) => pointsInto(scope, reference));
  const affected = affectedBy(family, here, aws.clock.now());
  const steps = await compareWithLookBack(reader, series, config);
  const entries = foldHistory(series, steps, limit, affected);
  const unshown = affected.filter((user) => !entries.some(({ usedBy }) => usedBy.includes(user)));
  const notes = [
    ...(series.length > limit ? [`Only the newest ${limit} revisions are shown.`] : []),
    ...unshown.map(
      ({ kind, name, revision }) =>
        `Also in use: ${kindInWords(kind)} ${name} runs ${revision === 'newest' ? 'the newest ACTIVE revision' : `${family}:${revision}`}.`,
    ),
    ...failures.all
      .map(describeFailure)
      .map(({ problem, fix }) => `Some launchers may be missing, as ${problem}: ${fix}.`),
    ...joinNotes([{ ...aws.scope, notes: failures.allNotes(config) }]),
  ];
  return { schemaVersion: 1, ...scope, family, complete: failures.all.length === 0, entries, notes };
}
