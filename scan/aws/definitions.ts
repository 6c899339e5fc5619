import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import {
  DescribeTaskDefinitionCommand,
  type ECSClient,
  paginateListTaskDefinitionFamilies,
  paginateListTaskDefinitions,
} from '@aws-sdk/client-ecs';
import { asObject, isObject, type JsonObject, tryParse } from '../../core/util/json';
import type { DefinitionApi } from '../account';
import { collect } from '../concurrently';
import { ReadError } from '../failures';
import { unlessGone } from './errors';

const pageSize = 100;
const DENIALS_IN_A_ROW = 20;

/** The SDK drops every field that it does not model, which would hide a real change. So it never sees the body. */
async function describeRaw(client: ECSClient, taskDefinition: string): Promise<JsonObject | undefined> {
  const command = new DescribeTaskDefinitionCommand({ taskDefinition });
  let body = '';
  command.middlewareStack.add(
    (next) => async (args) => {
      const result = await next(args);
      const response = result.response as { statusCode: number; body: Readable };
      if (response.statusCode < 300) {
        body = await text(response.body);
        response.body = Readable.from([Buffer.from('{}')]);
      }
      return result;
    },
    { step: 'deserialize', priority: 'low', name: 'keepRawBody' },
  );
  if (!(await unlessGone(client.send(command)))) return undefined;
  const definition = asObject(tryParse(body)).taskDefinition;
  if (!isObject(definition))
    throw new ReadError({ action: 'ecs:DescribeTaskDefinition', cause: 'failed', code: 'MalformedResponse' });
  return definition;
}

export function definitionApi(client: ECSClient): DefinitionApi {
  let denials: ReadError[] = [];
  return {
    async *listAll() {
      for await (const page of paginateListTaskDefinitions({ client, pageSize }, { status: 'ACTIVE' })) {
        yield { arns: page.taskDefinitionArns ?? [], more: Boolean(page.nextToken) };
      }
    },
    listFamilies: () =>
      collect(paginateListTaskDefinitionFamilies({ client, pageSize }, { status: 'ACTIVE' }), (page) => page.families),
    async listNewest(family, status) {
      // Here familyPrefix is a whole name. A page may be empty while a token remains.
      for await (const page of paginateListTaskDefinitions(
        { client, pageSize },
        { familyPrefix: family, status, sort: 'DESC' },
      )) {
        if (page.taskDefinitionArns?.length) return { arns: page.taskDefinitionArns, more: Boolean(page.nextToken) };
      }
      return { arns: [], more: false };
    },
    async describe(name) {
      // This action is allowed for all definitions or none, so thousands more denials would only drain the quota.
      const denial = denials[DENIALS_IN_A_ROW];
      if (denial) throw denial;
      try {
        const definition = await describeRaw(client, name);
        denials = [];
        return definition;
      } catch (error) {
        if (error instanceof ReadError && error.failure.cause === 'denied') denials.push(error);
        throw error;
      }
    },
  };
}
