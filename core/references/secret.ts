// Secrets in Secrets Manager. Only their metadata is read, so a JSON key cannot be checked.
import { malformedAnswer } from '../reads/failure';
import { PAGE_SIZE } from '../reads/reader';
import { asText, asTexts, type JsonObject } from '../util/json';
import { awsCommand } from '../util/shell';
import {
  FOUND,
  listIfCheaper,
  type Lookup,
  type Loss,
  type Needed,
  type ResourceKind,
  secretSources,
} from './resource';

/** After the name come a JSON key, a stage and a version, all three or none. */
const SECRET_ARN = /^(arn:[\w-]+:secretsmanager:([a-z\d-]+):(\d{12}):secret:[\w/+=.@-]{1,520})(?:(?::[^:]*){3})?$/;

/** Secrets Manager ends an ARN with six random characters. */
const SUFFIX = /-[A-Za-z\d]{6}$/;

const LISTING = {
  action: 'secretsmanager:ListSecrets',
  input: { IncludePlannedDeletion: true, MaxResults: PAGE_SIZE },
  itemsKey: 'SecretList',
  tokenKey: 'NextToken',
} as const;

const nameOf = (arn: string): string => arn.split(':')[6] ?? arn;

/** A name may itself end like a suffix, as `app-config` does. A random one is seldom all lower-case letters. */
const shownName = (arn: string): string => (/-[a-z]{6}$/.test(arn) ? nameOf(arn) : nameOf(arn).replace(SUFFIX, ''));

async function lossOf({ read }: Lookup, { id, region }: Needed): Promise<Loss | undefined> {
  async function describe(SecretId: string): Promise<JsonObject | undefined> {
    const secret = await read('secretsmanager:DescribeSecret', { SecretId }, region);
    if (secret && !secret.ARN) throw malformedAnswer('secretsmanager:DescribeSecret');
    return secret;
  }

  const secret = await describe(id);
  // It can still be described, but no longer read.
  if (secret) return secret.DeletedDate ? { how: 'scheduled for deletion' } : undefined;
  const other = SUFFIX.test(id) ? await describe(nameOf(id).replace(SUFFIX, '')) : undefined;
  return { how: 'gone', replacement: other?.DeletedDate ? undefined : asText(other?.ARN) };
}

export const secretKind: ResourceKind = {
  actions: ['secretsmanager:DescribeSecret', 'secretsmanager:ListSecrets'],

  inDefinition: (definition, scope) =>
    secretSources(definition).flatMap((source) => {
      const [, id, region = '', account] = SECRET_ARN.exec(source) ?? [];
      return id && account === scope.account ? [{ type: 'secret', id, name: shownName(id), region }] : [];
    }),

  async look(lookup, needed, region) {
    const listed = await listIfCheaper(lookup, { ...LISTING, region }, needed.length);
    const arns = asTexts(listed.filter(({ DeletedDate }) => !DeletedDate).map(({ ARN }) => ARN));
    // A partial ARN that ends like a whole one may not be found, although the secret is listed.
    const partial = arns.map((arn) => arn.replace(SUFFIX, '')).filter((arn) => !SUFFIX.test(arn));
    const usable = new Set([...arns, ...partial]);

    await lookup.each(needed, async (secret) => {
      lookup.report(secret, usable.has(secret.id) ? FOUND : { loss: await lossOf(lookup, secret) });
    });
  },

  describe({ id, region }, { how, replacement }) {
    if (how === 'scheduled for deletion') {
      const command = awsCommand(['secretsmanager', 'restore-secret'], { 'secret-id': id, region });
      return { predicate: 'was scheduled for deletion', fix: `restore it:  ${command}` };
    }
    if (replacement === undefined) {
      return {
        predicate: 'does not exist',
        fix: 'make the secret again, and deploy a revision that names its new ARN',
      };
    }
    return { predicate: 'has another ARN now', fix: `deploy a revision that names ${replacement}` };
  },
};
