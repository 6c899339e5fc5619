// Reads AWS's answers. One that lacks what was asked for is a failure, never an empty account.
import type { ReadAction } from '../../core/reads/actions';
import { asText, type Json, type JsonObject } from '../../core/util/json';
import { malformedAnswer } from './failures';
import type { ScopeClient } from './scope-client';

/** The most that these listings allow. */
export const PAGE_SIZE = 100;

export interface Page<T> {
  readonly items: readonly T[];
  /** Absent on the last page. A page may be empty while a token remains. */
  readonly token?: string;
}

export interface ListRequest {
  readonly action: ReadAction;
  readonly input: JsonObject;
  /** The key of the list in the answer. */
  readonly itemsKey: string;
  readonly tokenKey: 'nextToken' | 'NextToken';
  /** It lists the contents of something that may have been deleted, and then has none. */
  readonly mayBeGone?: true;
}

export async function readPage(aws: ScopeClient, request: ListRequest, token?: string): Promise<Page<Json>> {
  const { action, input, itemsKey, tokenKey, mayBeGone } = request;
  const answer = await aws.read(action, { ...input, [tokenKey]: token });
  if (!answer && mayBeGone) return { items: [] };
  const items = answer?.[itemsKey];
  if (!Array.isArray(items)) throw malformedAnswer(action);
  return { items, token: asText(answer?.[tokenKey]) };
}

export async function readAllPages(aws: ScopeClient, request: ListRequest): Promise<Json[]> {
  const items: Json[] = [];
  let token: string | undefined;
  do {
    const page = await readPage(aws, request, token);
    items.push(...page.items);
    token = page.token;
  } while (token !== undefined);
  return items;
}

/** Reads one resource, whose answer must have `requiredKey`. Undefined if it does not exist. */
export async function readResource(
  aws: ScopeClient,
  action: ReadAction,
  input: JsonObject,
  requiredKey: string,
): Promise<JsonObject | undefined> {
  const answer = await aws.read(action, input);
  if (answer && !answer[requiredKey]) throw malformedAnswer(action);
  return answer;
}
