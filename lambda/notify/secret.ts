// Reads a secret by its whole ARN, or by a partial one, which lacks the suffix that Secrets Manager adds.
import { GetSecretValueCommand, SecretsManagerClient } from '@aws-sdk/client-secrets-manager';
import { codeOf } from '../../aws/client/errors';
import { parseArn } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { isObject, tryParse } from '../../core/util/json';
import { CLIENT_CONFIG, required } from '../runtime/aws-call';

const ENDS_LIKE_A_SUFFIX = /-[^-]{6}$/;
/** A secret that does not exist gives either, depending on the caller's permissions. */
const NOT_FOUND_CODES = ['ResourceNotFoundException', 'AccessDeniedException'];

/**
 * Secrets Manager takes `secret:slack-alerts` for the whole ARN of a secret named `slack`. If it is the partial ARN of
 * `slack-alerts`, only the name finds it, and a name is looked up in the caller's own account.
 */
function secretIds(arn: string, ownAccount: string): string[] {
  const isAmbiguous = ENDS_LIKE_A_SUFFIX.test(arn);
  if (!isAmbiguous || parseArn(arn)?.account !== ownAccount) return [arn];
  const name = arn.slice(arn.lastIndexOf(':') + 1);
  return [arn, name];
}

async function readFirstFound(client: SecretsManagerClient, ids: readonly string[]): Promise<string> {
  const codes = new Set<string>();
  for (const SecretId of ids) {
    try {
      const { ARN, SecretString = '' } = await client.send(new GetSecretValueCommand({ SecretId }));
      required(ARN);
      return SecretString;
    } catch (error) {
      const code = codeOf(error);
      if (!NOT_FOUND_CODES.includes(code)) throw new UserError(`secretsmanager:GetSecretValue failed with ${code}`);
      codes.add(code);
    }
  }
  throw new UserError(
    `secretsmanager:GetSecretValue failed with ${[...codes].join(' and ')}: give the secret's whole ARN, and let this function read the secret and use its key.`,
  );
}

/** The secret is the value itself, or JSON with that one value, which is what the console makes by default. */
function valueOf(secret: string): string {
  const parsed = tryParse(secret);
  if (!isObject(parsed)) return secret.trim();
  const [value, ...others] = Object.values(parsed);
  return typeof value === 'string' && others.length === 0 ? value.trim() : '';
}

export async function readSecret(arn: string, ownAccount: string): Promise<string> {
  const client = new SecretsManagerClient({ ...CLIENT_CONFIG, region: parseArn(arn)?.region });
  try {
    return valueOf(await readFirstFound(client, secretIds(arn, ownAccount)));
  } finally {
    client.destroy();
  }
}
