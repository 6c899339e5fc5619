// The roles of a task and of its launcher, and whether each trusts the service that assumes it.
import type { LauncherKind } from '../launcher/launcher';
import { malformedAnswer } from '../reads/failure';
import { partitionOf, type Scope } from '../util/arn';
import { groupBy } from '../util/collections';
import { globs } from '../util/glob';
import { asObject, asText, asTexts, isObject, type Json, type JsonObject, tryParse } from '../util/json';
import { FOUND, GONE, listIfCheaper, type Lookup, type Needed, ownSetting, type ResourceKind } from './resource';

/** A definition may hold a bare name. */
const ROLE = /^(?:arn:[\w-]+:iam::(\d{12}):role\/(?:[!-~]*\/)?)?([\w+=,.@-]{1,64})$/;

const TASKS = 'ecs-tasks';

/** A service's role is ECS's own. */
const TRUSTEES: Readonly<Record<LauncherKind, string | undefined>> = {
  pipe: 'pipes',
  rule: 'events',
  schedule: 'scheduler',
  service: undefined,
  'state-machine': 'states',
};

const TASK_ROLES = ['executionRoleArn', 'taskRoleArn'] as const;

const LISTING = { action: 'iam:ListRoles', input: { MaxItems: 1000 }, itemsKey: 'Roles', tokenKey: 'Marker' } as const;

function roleIn(value: Json | undefined, scope: Scope, trustee?: string, field?: string): Needed[] {
  const [, account = scope.account, name] = ROLE.exec(asText(value) ?? '') ?? [];
  // GetRole looks only in the caller's account.
  if (!name || account !== scope.account) return [];
  const id = `arn:${partitionOf(scope.region)}:iam::${account}:role/${name}`;
  return [{ type: 'role', id, name, region: scope.region, trustee, field }];
}

/** Each of these may be one value or a list. */
const listOfAny = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : [value ?? null]);

function mayAllow({ Effect, Action, Principal }: JsonObject, trustee: string): boolean {
  if (Effect !== 'Allow') return false;
  // Without them it has NotAction or NotPrincipal.
  const actions = asTexts(listOfAny(Action)).map((action) => action.toLowerCase());
  if (Action !== undefined && !globs(actions)('sts:assumerole')) return false;
  if (Principal === undefined || Principal === '*') return true;

  const { AWS, Service } = asObject(Principal);
  // Older policies name a service with its region, and China's end in .cn.
  const isTrustee = (service: string): boolean =>
    service.includes('*') || service.toLowerCase().startsWith(`${trustee}.`);
  return listOfAny(AWS).includes('*') || asTexts(listOfAny(Service)).some(isTrustee);
}

/** False only if no statement could let the service in. A condition may or may not, and so counts as letting it. */
export function mayTrust(encodedPolicy: string, trustee: string): boolean {
  const policy = new URLSearchParams(`policy=${encodedPolicy}`).get('policy') ?? '';
  const { Statement } = asObject(tryParse(policy));
  return Statement === undefined || listOfAny(Statement).some((statement) => mayAllow(asObject(statement), trustee));
}

async function getRole({ read }: Lookup, { name, region }: Needed): Promise<JsonObject | undefined> {
  const answer = await read('iam:GetRole', { RoleName: name }, region);
  if (answer && !isObject(answer.Role)) throw malformedAnswer('iam:GetRole');
  return answer && asObject(answer.Role);
}

export const roleKind: ResourceKind = {
  actions: ['iam:GetRole', 'iam:ListRoles'],

  inDefinition: (definition, scope) => TASK_ROLES.flatMap((field) => roleIn(definition[field], scope, TASKS, field)),

  inLauncher(launcher, scope) {
    const trustee = TRUSTEES[launcher.kind];
    return [
      ...(trustee === undefined ? [] : roleIn(launcher.values?.get('role')?.value, scope, trustee)),
      // The machine's own role assumes this one.
      ...roleIn(launcher.values?.get('credentials.role')?.value, scope),
      ...TASK_ROLES.flatMap((field) => roleIn(ownSetting(launcher, `overrides.${field}`, scope), scope, TASKS)),
    ];
  },

  async look(lookup, needed, region) {
    const byName = groupBy(needed, ({ name }) => name.toLowerCase());
    const listed = await listIfCheaper(lookup, { ...LISTING, region }, byName.size);
    const roles = new Map(listed.map((role) => [asText(role.RoleName)?.toLowerCase(), role]));

    await lookup.each(byName, async ([name, uses]) => {
      const role = roles.get(name) ?? (await getRole(lookup, uses[0]));
      const policy = asText(role?.AssumeRolePolicyDocument) ?? '';
      for (const use of uses) {
        const isTrusted = use.trustee === undefined || mayTrust(policy, use.trustee);
        if (role) lookup.report(use, isTrusted ? FOUND : { loss: { how: 'untrusting' } });
        else lookup.report(use, GONE);
      }
    });
  },

  describe({ trustee = TASKS }, { how }) {
    const principal = `${trustee}.amazonaws.com`;
    if (how === 'gone') {
      return {
        predicate: 'does not exist',
        fix: 'make the role again, with its policies and its trust',
      };
    }
    return {
      predicate: `does not trust ${principal}`,
      fix: `in its trust policy, allow sts:AssumeRole for the service ${principal}`,
    };
  },
};
