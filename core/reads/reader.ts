// How the pure code reads from AWS. An answer that lacks what was asked for is a failure, never an empty account.
import type { Scope } from '../util/arn';
import { asText, type Json, type JsonObject } from '../util/json';
import { malformedAnswer } from './failure';
import type { TagReader } from './tags';

/** aws/client provides it with the SDK. `Action` is the IAM actions that whoever holds it may call. */
export interface Reader<Action extends string> {
  readonly scope: Scope;
  readonly clock: { now(): number };
  /** Set when alerts are routed by tag. */
  readonly tagReader?: TagReader;
  /**
   * Gives AWS's answer as it was sent, or undefined if what it names does not exist. It throws a ReadError when it
   * fails, or when the deadline has passed. `region` is for what lies outside the scope's own.
   */
  readonly read: (action: Action, input: JsonObject, region?: string) => Promise<JsonObject | undefined>;
}

/** The most that these listings allow. */
export const PAGE_SIZE = 100;

export interface Page<T> {
  readonly items: readonly T[];
  /** Absent on the last page. A page may be empty while a token remains. */
  readonly token?: string;
}

export interface ListRequest<Action extends string> {
  readonly action: Action;
  readonly input: JsonObject;
  /** The key of the list in the answer. */
  readonly itemsKey: string;
  readonly tokenKey: 'nextToken' | 'NextToken' | 'Marker';
  /** Default: the scope's own. */
  readonly region?: string;
  /** It lists the contents of something that may have been deleted, and then has none. */
  readonly mayBeGone?: true;
}

export async function readPage<Action extends string>(
  aws: Pick<Reader<Action>, 'read'>,
  request: ListRequest<NoInfer<Action>>,
  token?: string,
): Promise<Page<Json>> {
  const { action, input, itemsKey, tokenKey, region, mayBeGone } = request;
  const answer = await aws.read(action, { ...input, [tokenKey]: token }, region);
  if (!answer && mayBeGone) return { items: [] };
  const items = answer?.[itemsKey];
  if (!Array.isArray(items)) throw malformedAnswer(action);
  return { items, token: asText(answer?.[tokenKey]) };
}

/** Reads each page only when it is asked for, so a loop that ends early saves the rest. */
export async function* readPages<Action extends string>(
  aws: Pick<Reader<Action>, 'read'>,
  request: ListRequest<NoInfer<Action>>,
): AsyncIterable<Page<Json>> {
  let token: string | undefined;
  do {
    const page = await readPage(aws, request, token);
    yield page;
    token = page.token;
  } while (token !== undefined);
}

export async function readAllPages<Action extends string>(
  aws: Pick<Reader<Action>, 'read'>,
  request: ListRequest<NoInfer<Action>>,
): Promise<Json[]> {
  const items: Json[] = [];
  for await (const page of readPages(aws, request)) items.push(...page.items);
  return items;
}

/** Reads one resource, whose answer must have `requiredKey`. Undefined if it does not exist. */
export async function readResource<Action extends string>(
  aws: Reader<Action>,
  action: NoInfer<Action>,
  input: JsonObject,
  requiredKey: string,
): Promise<JsonObject | undefined> {
  const answer = await aws.read(action, input);
  if (answer && !answer[requiredKey]) throw malformedAnswer(action);
  return answer;
}
