// `terraform show -json` of a plan.
import { asList, asObject, asObjects, asText, type Json, type JsonObject } from '../../core/util/json';
import { UNKNOWN } from '../../core/util/unknown';
import type { Contents } from '../parse/contents';
import { contentsOf, type Deployed } from '../resources/contents';
import { FileError } from '../parse/file-error';
import { type Site, sitesOf } from './configuration';
import { childOf, fillUnknown, sensitiveIn } from './marks';
import { definitionSources, onlyNewDefinition } from './tie';
import { typeOf } from './types';
import { unsetTest } from './unset';

const ACTIONS = new Map<string, Deployed['action']>([
  ['no-op', 'keep'],
  ['update', 'update'],
  ['delete,create', 'replace'],
  ['create,delete', 'replace'],
  ['create,forget', 'replace'],
  ['forget,create', 'replace'],
]);

const CAUSES = new Map<Json | undefined, Deployed['cause']>([
  [
    'replace_because_tainted',
    { says: 'It is tainted.', fix: 'run terraform untaint on it, unless it is to be replaced' },
  ],
  [
    'replace_by_request',
    { says: 'The plan was made with -replace.', fix: 'plan without -replace, unless that was meant' },
  ],
  [
    'replace_by_triggers',
    { says: 'Its replace_triggered_by fired.', fix: 'narrow its replace_triggered_by, unless that was meant' },
  ],
]);

function plannedResource(resource: JsonObject, site: Site | undefined, onlyNew: string | undefined): Deployed[] {
  const type = typeOf(resource);
  const { actions, before, after, after_unknown, before_sensitive, after_sensitive, replace_paths } = asObject(
    resource.change,
  );
  const action = ACTIONS.get(asList(actions).map(asText).join()) ?? 'create';
  if (!type || !after) return [];

  const isUnset = unsetTest(type, site);
  const unset = new Set<string>();
  const values = fillUnknown(after, after_unknown, (path) => {
    if (!isUnset(path)) return UNKNOWN;
    if (path.length === 1) unset.add(String(path[0]));
    // An update keeps what it does not set. A new revision is made from the configuration alone.
    return type.kind === 'definition' || action === 'create' ? null : (path.reduce(childOf, before) ?? null);
  });
  // A value is as secret on the side where it happens not to be marked.
  const sensitive = new Set(
    [before, after].flatMap((side) => [...sensitiveIn(side, before_sensitive), ...sensitiveIn(side, after_sensitive)]),
  );
  return [
    {
      ...type,
      action,
      address: asText(resource.address) ?? '',
      values: asObject(values),
      before: before ? asObject(before) : undefined,
      sensitive,
      blamed: asList(replace_paths).flatMap((path) => asText(asList(path)[0]) ?? []),
      unset: [...unset],
      cause: CAUSES.get(resource.action_reason),
      runs: () => definitionSources(type, after_unknown, site, onlyNew),
    },
  ];
}

export function readPlan(plan: JsonObject, file: string): Contents {
  if (plan.errored === true)
    throw new FileError(file, 'Terraform stopped on an error, so this plan is incomplete; mend that and plan again');
  const changes = asObjects(plan.resource_changes).filter(({ deposed }) => !deposed);
  const onlyNew = onlyNewDefinition(changes);
  const sites = sitesOf(plan, changes);
  return contentsOf(
    changes.flatMap((change) => plannedResource(change, sites.get(change), onlyNew)),
    file,
    'terraform',
  );
}
