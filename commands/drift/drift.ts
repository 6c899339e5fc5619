// Reads states, and compares what they declare with what is in AWS.
import type { ScopeClient } from '../../aws/client/scope-client';
import { concurrently } from '../../aws/client/timing';
import { findingsIn } from '../../core/engine/evaluate';
import { makeReport, type Report } from '../../core/findings/report';
import type { Config } from '../../core/settings/config';
import { sameScope, type Scope, scopeName } from '../../core/util/arn';
import { groupBy, type NonEmpty, unique } from '../../core/util/collections';
import { UserError } from '../../core/util/errors';
import { byText } from '../../core/util/json';
import { plural } from '../../core/util/words';
import { readContents } from '../../iac/file';
import { type Contents, joinContents } from '../../iac/model/contents';
import { FileError } from '../../iac/text/file-error';
import { nameOf, readText } from '../../iac/text/text';
import { onePerResource } from '../check/coverage';
import { type Declarations, declarationsOf } from './declarations';
import { compareFamily, usesByFamily } from './definitions';
import { compareResource, DriftResults, pairWithLive } from './launchers';
import { LiveAccount } from './live-account';

const HOW_TO_SAVE = 'save one with  terraform state pull > state.json  or  pulumi stack export > state.json';

function whyNoState(text: string, contents: Contents | undefined): string {
  if (text.trim() === '') return `the file is empty; ${HOW_TO_SAVE}`;
  if (contents) return `this is not a state; check it with  drift-watch check  or ${HOW_TO_SAVE}`;
  if (text.includes('"encrypted_data"')) return 'this state is encrypted; run  tofu show -json > state.json';
  return `this is not a Terraform or Pulumi state; ${HOW_TO_SAVE}`;
}

async function readState(path: string): Promise<Contents> {
  const file = nameOf(path);
  const text = await readText(path);
  // Every state is JSON, perhaps after a comment, so the syntax errors of anything else would only mislead.
  const contents = /^\s*[{/]/.test(text) ? readContents(text, file) : undefined;
  if (!contents?.states?.length) throw new FileError(file, whyNoState(text, contents));
  return contents;
}

/** One bad file does not stop the others. */
export async function readStates(paths: readonly string[]): Promise<{ contents: Contents; errors: FileError[] }> {
  const parts: Contents[] = [];
  const errors: FileError[] = [];
  for (const path of unique(paths)) {
    try {
      parts.push(await readState(path));
    } catch (error) {
      if (!(error instanceof FileError)) throw error;
      errors.push(error);
    }
  }
  return { contents: joinContents(parts), errors };
}

const byResource = (a: { resource: string }, b: { resource: string }): number => byText(a.resource, b.resource);

async function reportOnScope(aws: ScopeClient, declarations: Declarations, config: Config): Promise<Report> {
  const { scope, concurrency } = aws;
  const definitions = declarations.definitions.filter((one) => sameScope(one.scope, scope));
  const resources = declarations.resources.filter((one) => sameScope(one.scope, scope));

  const live = new LiveAccount(aws);
  await live.signIn();
  await live.readLaunchers(resources, config);

  const results = new DriftResults(scope);
  const families = groupBy(definitions, ({ revision }) => revision.family);
  const context = { live, config, results, declaredFamilies: new Set(families.keys()) };
  const pairs = resources.flatMap((resource) => pairWithLive(resource, live));
  const uses = usesByFamily(pairs, scope);
  await concurrently(families, ([family, own]) => compareFamily(context, own, uses.get(family) ?? []), concurrency);
  await concurrently(resources, (resource) => compareResource(context, resource), concurrency);

  const { failures } = live;
  const findings = findingsIn([{ scope, drifts: results.drifts, failures: failures.all }], config, aws.clock.now());
  const watched = pairs.filter(({ launcher }) => config.watchesLauncherOf(launcher.reference?.family));
  const counts = `${plural(definitions.length, 'task definition')} and ${plural(watched.length, 'launcher')}`;
  return makeReport([
    {
      complete: failures.all.length === 0,
      comparisons: results.comparisons.sort(byResource),
      findings: findings.sort(byResource),
      unjudged: results.unjudged.sort(byResource),
      notes: [`${scopeName(scope)}: ${counts} declared.`, ...results.notes.sort()],
    },
  ]);
}

/** Signs in, and runs `read` with a client for each of the scopes. */
export type ReadScopes = (scopes: NonEmpty<Scope>, read: (aws: ScopeClient) => Promise<Report>) => Promise<Report[]>;

/** `fallback` is where to look for a resource whose ARN its state lacks. */
export async function compareStates(
  { states = [], unread }: Contents,
  config: Config,
  fallback: Scope | undefined,
  readScopes: ReadScopes,
): Promise<Report> {
  const declarations = declarationsOf(states, config, fallback);
  const { definitions, resources, complete, unjudged } = declarations;
  const [first, ...others] = new Map(
    [...definitions, ...resources].map(({ scope }) => [scopeName(scope), scope]),
  ).values();
  const reports = first ? await readScopes([first, ...others], (aws) => reportOnScope(aws, declarations, config)) : [];
  const report = makeReport([...reports, { complete, unjudged }, { unjudged: unread }]);
  // The wrong workspace must not pass for one without drift.
  if (report.notes.length + report.unjudged.length === 0) {
    const files = states.map(({ file }) => file).join(', ');
    throw new UserError(
      `${files}: no task definition or launcher to compare; check the workspace or stack, and the "families" setting.`,
    );
  }
  return { ...report, unjudged: onePerResource(report.unjudged) };
}
