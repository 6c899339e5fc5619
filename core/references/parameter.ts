// Parameters in Parameter Store. They are only described: GetParameter would give their values.
import { readAllPages } from '../reads/reader';
import { arnIn, type Scope } from '../util/arn';
import { asObjects } from '../util/json';
import { FOUND, GONE, type Needed, type ResourceKind, secretSources } from './resource';

const PARAMETER_ARN = /^arn:[\w-]+:ssm:([a-z\d-]+):(\d{12}):parameter(\/.*)$/;

/** A version or a label may follow the name. */
const NAME = /^([\w./-]{1,1011})(?::[\w.-]+)?$/;

/** AWS's public parameters, and its references to secrets, are not listed. */
const RESERVED = /^\/?(aws|ssm)/i;

const MAX_NAMES_IN_FILTER = 50;

/** `parameter/a` is the ARN of both `a` and `/a`. */
const spellingsOf = ({ name }: Needed): string[] => (name.lastIndexOf('/') === 0 ? [name, name.slice(1)] : [name]);

function parameterIn(source: string, scope: Scope): Needed[] {
  const [, region = scope.region, account = scope.account, written = source] = PARAMETER_ARN.exec(source) ?? [];
  const [, bare] = NAME.exec(written) ?? [];
  if (!bare || account !== scope.account || RESERVED.test(bare)) return [];
  const name = bare.startsWith('/') ? bare : `/${bare}`;
  return [{ type: 'parameter', id: arnIn({ account, region }, 'ssm', `parameter${name}`), name, region }];
}

export const parameterKind: ResourceKind = {
  actions: ['ssm:DescribeParameters'],
  isAllOrNothing: true,

  inDefinition: (definition, scope) => secretSources(definition).flatMap((source) => parameterIn(source, scope)),

  async look(lookup, needed, region) {
    // AWS cuts pages before it filters, so each filter may cost as much as the whole list.
    const Values = needed.flatMap(spellingsOf);
    const ParameterFilters =
      Values.length <= MAX_NAMES_IN_FILTER ? [{ Key: 'Name', Option: 'Equals', Values }] : undefined;
    const input = { ParameterFilters, MaxResults: 50 };
    const parameters = await readAllPages(lookup, {
      action: 'ssm:DescribeParameters',
      input,
      itemsKey: 'Parameters',
      tokenKey: 'NextToken',
      region,
    });
    const names = new Set(asObjects(parameters).map(({ Name }) => Name));
    for (const parameter of needed) {
      lookup.report(parameter, spellingsOf(parameter).some((name) => names.has(name)) ? FOUND : GONE);
    }
  },

  describe: () => ({
    predicate: 'does not exist',
    fix: 'put the parameter back, or deploy a revision that does not name it',
  }),
};
