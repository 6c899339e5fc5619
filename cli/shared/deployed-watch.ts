// Finds a deployed watch's on-demand function, and sends it a payload.
import { CloudFormationClient, DescribeStacksCommand } from '@aws-sdk/client-cloudformation';
import { InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import type { AwsCredentialIdentityProvider } from '@smithy/types';
import type * as z from 'zod/mini';
import { classify, codeOf } from '../../aws/client/errors';
import { TIMEOUTS } from '../../aws/client/timing';
import { SCAN_TIMEOUT_MINUTES } from '../../core/contract/function-contract';
import { describeFailure } from '../../core/reads/failure';
import { type Scope, scopeName, scopeOfArn } from '../../core/util/arn';
import { UserError } from '../../core/util/errors';
import { asObject, asText, tryParse } from '../../core/util/json';
import { MINUTE } from '../../core/util/time';
import { clip } from '../../core/util/words';
import { signIn } from './aws';
import { DEFAULT_STACK, type WatchOptions } from './options';

interface Connection extends Scope {
  readonly credentials?: AwsCredentialIdentityProvider;
  readonly profile?: string;
}

const FUNCTION_OUTPUT = 'OnDemandFunctionName';
/** The function sends nothing until it is done. */
const ANSWER_TIMEOUT = (SCAN_TIMEOUT_MINUTES + 1) * MINUTE;
const MAX_ERROR_LENGTH = 600;

function callFailed(error: unknown, action: string): UserError {
  const failure = classify(error, action);
  if (failure.cause === 'denied') {
    return new UserError(`${failure.action} was denied: allow it for your role or user, or pass another --profile.`);
  }
  if (failure.cause !== 'credentials') {
    return new UserError(
      `${action} failed with ${failure.code}: check the name, the region and the network, and try again.`,
    );
  }
  const { problem, fix } = describeFailure({ ...failure, part: 'account' });
  return new UserError(`${problem}: ${fix}.`);
}

async function functionOfStack(stack: string, connection: Connection): Promise<string> {
  const { region, credentials, profile } = connection;
  const client = new CloudFormationClient({ region, credentials, profile, requestHandler: TIMEOUTS });
  const { Stacks } = await client
    .send(new DescribeStacksCommand({ StackName: stack }))
    .catch((error: unknown) => {
      // CloudFormation has no error type for a missing stack.
      if (codeOf(error) !== 'ValidationError') throw callFailed(error, 'cloudformation:DescribeStacks');
      throw new UserError(
        `there is no stack "${stack}" in ${scopeName(connection)}: check --stack, --region and --profile.`,
      );
    })
    .finally(() => client.destroy());

  const name = Stacks?.[0]?.Outputs?.find(({ OutputKey }) => OutputKey === FUNCTION_OUTPUT)?.OutputValue;
  if (name) return name;
  throw new UserError(
    `the stack "${stack}" has no output ${FUNCTION_OUTPUT}: name the watch's on-demand function with --function.`,
  );
}

async function invoke(name: string, payload: object, connection: Connection): Promise<unknown> {
  const { region, credentials, profile } = connection;
  const requestHandler = { ...TIMEOUTS, requestTimeout: ANSWER_TIMEOUT, socketTimeout: ANSWER_TIMEOUT };
  // A retry could run the payload twice.
  const client = new LambdaClient({ region, credentials, profile, requestHandler, maxAttempts: 1 });
  const { FunctionError, Payload } = await client
    .send(new InvokeCommand({ FunctionName: name, Payload: JSON.stringify(payload) }))
    .catch((error: unknown) => {
      if (codeOf(error) !== 'ResourceNotFoundException') throw callFailed(error, 'lambda:InvokeFunction');
      throw new UserError(
        `there is no function "${name}" in ${scopeName(connection)}: check the name, --region and --profile.`,
      );
    })
    .finally(() => client.destroy());

  const answer = tryParse(Payload?.transformToString() ?? '');
  if (!FunctionError) return answer;
  const message = asText(asObject(answer).errorMessage) ?? 'it returned no error message, so check its CloudWatch log.';

  throw new UserError(`the function ${name} failed: ${clip(message, MAX_ERROR_LENGTH)}`);
}

/** With neither a stack nor a function in the options, it asks the stack DriftWatch. `payloadFor` is given the caller's ARN. */
export async function askWatch<T>(
  options: WatchOptions,
  payloadFor: (caller?: string) => object,
  answerSchema: z.ZodMiniType<T>,
): Promise<T> {
  const { stack = DEFAULT_STACK, region = [], profile } = options;
  if (region.length > 1) throw new UserError('give --region once: it is the region that the watch is deployed in.');
  const regionOfArn = scopeOfArn(options.function ?? stack)?.region;
  const { own, caller, access } = await signIn(regionOfArn ?? region[0], options, {});
  const connection = { ...own, credentials: access.ownCredentials, profile };

  const name = options.function ?? (await functionOfStack(stack, connection));
  const answer = answerSchema.safeParse(await invoke(name, payloadFor(caller), connection));
  if (answer.success) return answer.data;
  throw new UserError(
    `the function ${name} returned an unexpected response: check that it is the watch's on-demand function, deployed from the same release as this command.`,
  );
}
