// ECS's three calls on task definitions, which share one quota with the account's deploys.
import type { ReadAction } from '../../core/kinds/read-actions';
import { malformedAnswer } from '../../core/reads/failure';
import { type ListRequest, type Page, PAGE_SIZE, readPage } from '../../core/reads/reader';
import { describeTagged } from '../../core/reads/tags';
import { parseReference } from '../../core/util/arn';
import { asObject, asTexts, type JsonObject } from '../../core/util/json';
import type { Tags } from '../../core/util/tags';
import type { ScopeClient } from '../client/scope-client';

export interface ListedRevision {
  readonly family: string;
  readonly number: number;
}

async function listRevisions(aws: ScopeClient, filter: JsonObject, token?: string): Promise<Page<ListedRevision>> {
  const request: ListRequest<ReadAction> = {
    action: 'ecs:ListTaskDefinitions',
    input: { ...filter, maxResults: PAGE_SIZE },
    itemsKey: 'taskDefinitionArns',
    tokenKey: 'nextToken',
  };
  const page = await readPage(aws, request, token);
  const items = asTexts(page.items).flatMap((arn) => {
    const reference = parseReference(arn);
    return reference?.revision === undefined ? [] : [{ family: reference.family, number: reference.revision }];
  });
  return { items, token: page.token };
}

/** One page of every ACTIVE revision, by family and then by number. */
export const listActiveRevisions = (aws: ScopeClient, token?: string): Promise<Page<ListedRevision>> =>
  listRevisions(aws, { status: 'ACTIVE' }, token);

/** One page of the families that have an ACTIVE revision. */
export async function listActiveFamilies(aws: ScopeClient, token?: string): Promise<Page<string>> {
  const request: ListRequest<ReadAction> = {
    action: 'ecs:ListTaskDefinitionFamilies',
    input: { status: 'ACTIVE', maxResults: PAGE_SIZE },
    itemsKey: 'families',
    tokenKey: 'nextToken',
  };
  const page = await readPage(aws, request, token);
  return { items: asTexts(page.items), token: page.token };
}

/** The numbers of up to 100 of a family's revisions, newest first. */
export async function listNewest(aws: ScopeClient, family: string, status: 'ACTIVE' | 'INACTIVE'): Promise<number[]> {
  const numbers: number[] = [];
  let token: string | undefined;
  do {
    // Here familyPrefix is a whole name. A page may be short although more follow.
    const page = await listRevisions(aws, { familyPrefix: family, status, sort: 'DESC' }, token);
    numbers.push(...page.items.map(({ number }) => number));
    token = page.token;
  } while (numbers.length < PAGE_SIZE && token !== undefined);
  return numbers.sort((a, b) => b - a).slice(0, PAGE_SIZE);
}

export interface DescribedDefinition {
  readonly body: JsonObject;
  readonly tags?: Tags;
}

/** Undefined if there is no such revision. */
export async function describeDefinition(
  aws: ScopeClient,
  taskDefinition: string,
): Promise<DescribedDefinition | undefined> {
  const { answer, tagsIn } = await describeTagged(aws, 'ecs:DescribeTaskDefinition', { taskDefinition });
  if (!answer) return undefined;
  if (!answer.taskDefinition) throw malformedAnswer('ecs:DescribeTaskDefinition');
  return { body: asObject(answer.taskDefinition), tags: tagsIn(answer.tags) };
}
