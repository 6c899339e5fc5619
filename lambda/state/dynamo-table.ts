// The table, in DynamoDB.
import {
  type AttributeValue,
  DeleteItemCommand,
  DynamoDBClient,
  GetItemCommand,
  paginateQuery,
  PutItemCommand,
  type PutItemCommandInput,
  type QueryCommandInput,
  type QueryCommandOutput,
} from '@aws-sdk/client-dynamodb';
import { collect } from '../../aws/client/timing';
import { EXPIRY_ATTRIBUTE } from '../../core/contract/function-contract';
import { lazy } from '../../core/util/collections';
import { awsCall, CLIENT_CONFIG, required } from '../runtime/aws-call';
import { environment } from '../runtime/environment';
import type { ItemKey, KeyRange, Table, TableItem } from './table';

type Item = Record<string, AttributeValue>;
type WriteCondition = Pick<PutItemCommandInput, 'ConditionExpression' | 'ExpressionAttributeValues'>;

const keyOf = ({ partition, key }: ItemKey): Item => ({ pk: { S: partition }, sk: { S: key } });

const toRow = (item: Item): TableItem => ({
  partition: item.pk?.S ?? '',
  key: item.sk?.S ?? '',
  schemaVersion: Number(item.schemaVersion?.N),
  token: item.writeToken?.S ?? '',
  open: item.hasOpen?.BOOL ?? false,
  data: item.body?.S ?? '',
  expiresAt: item[EXPIRY_ATTRIBUTE] && Number(item[EXPIRY_ATTRIBUTE].N),
});

const rowsOf = (page: QueryCommandOutput): TableItem[] => required(page.Items).map(toRow);

function toItem(row: TableItem): Item {
  const item: Item = {
    ...keyOf(row),
    schemaVersion: { N: String(row.schemaVersion) },
    writeToken: { S: row.token },
    hasOpen: { BOOL: row.open },
    body: { S: row.data },
  };
  if (row.expiresAt !== undefined) item[EXPIRY_ATTRIBUTE] = { N: String(row.expiresAt) };
  return item;
}

function queryInput(TableName: string, partition: string, only?: 'open'): QueryCommandInput {
  const values = { ':partition': { S: partition } };
  const query = { TableName, ConsistentRead: true, KeyConditionExpression: 'pk = :partition' };
  if (only === undefined) return { ...query, ExpressionAttributeValues: values };
  return {
    ...query,
    FilterExpression: 'hasOpen = :open',
    ExpressionAttributeValues: { ...values, ':open': { BOOL: true } },
  };
}

function backwardsInput(TableName: string, partition: string, { from, to }: KeyRange): QueryCommandInput {
  return {
    TableName,
    ConsistentRead: true,
    ScanIndexForward: false,
    KeyConditionExpression: 'pk = :partition AND sk BETWEEN :from AND :to',
    ExpressionAttributeValues: { ':partition': { S: partition }, ':from': { S: from }, ':to': { S: to } },
  };
}

/** The SDK retries a write whose answer was lost, so the condition also accepts the write's own result. */
function putCondition(row: TableItem, expected: string | undefined): WriteCondition {
  if (expected === undefined) {
    return {
      ConditionExpression: 'writeToken = :own OR attribute_not_exists(pk)',
      ExpressionAttributeValues: { ':own': { S: row.token } },
    };
  }
  return {
    ConditionExpression: 'writeToken = :own OR writeToken = :expected',
    ExpressionAttributeValues: { ':own': { S: row.token }, ':expected': { S: expected } },
  };
}

/** False if the write's condition failed. */
function conditionalWrite(action: string, write: Promise<unknown>): Promise<boolean> {
  const written = write.then(() => true);
  return awsCall(action, written, { ConditionalCheckFailedException: false });
}

/** DynamoDB's plain answer for a missing row has no fields. The consumed capacity tells it from an empty answer. */
async function getRow(client: DynamoDBClient, TableName: string, address: ItemKey): Promise<TableItem | undefined> {
  const command = new GetItemCommand({
    TableName,
    Key: keyOf(address),
    ConsistentRead: true,
    ReturnConsumedCapacity: 'TOTAL',
  });
  const { Item, ConsumedCapacity } = await client.send(command);
  if (Item) return toRow(Item);
  required(ConsumedCapacity);
  return undefined;
}

async function nextRows(pages: AsyncIterator<QueryCommandOutput>): Promise<TableItem[] | undefined> {
  const page = await pages.next();
  return page.done ? undefined : rowsOf(page.value);
}

async function* rowPages(client: DynamoDBClient, input: QueryCommandInput): AsyncIterable<TableItem[]> {
  const pages = paginateQuery({ client }, input);
  for (;;) {
    const page = await awsCall('dynamodb:Query', nextRows(pages));
    if (!page) return;
    yield page;
  }
}

export function dynamoTable(TableName: string): Table {
  const client = new DynamoDBClient(CLIENT_CONFIG);
  return {
    get(address) {
      return awsCall('dynamodb:GetItem', getRow(client, TableName, address));
    },
    query(partition, only) {
      const pages = paginateQuery({ client }, queryInput(TableName, partition, only));
      const rows = collect(pages, rowsOf);
      return awsCall('dynamodb:Query', rows);
    },
    queryPages(partition) {
      return rowPages(client, queryInput(TableName, partition));
    },
    queryBackwards(partition, range) {
      return rowPages(client, backwardsInput(TableName, partition, range));
    },
    put(row, expected) {
      const command = new PutItemCommand({ TableName, Item: toItem(row), ...putCondition(row, expected) });
      return conditionalWrite('dynamodb:PutItem', client.send(command));
    },
    remove(address, expected) {
      const command = new DeleteItemCommand({
        TableName,
        Key: keyOf(address),
        ConditionExpression: 'attribute_not_exists(pk) OR writeToken = :expected',
        ExpressionAttributeValues: { ':expected': { S: expected } },
      });
      return conditionalWrite('dynamodb:DeleteItem', client.send(command));
    },
  };
}

export const deployedTable = lazy(() => dynamoTable(environment('TABLE_NAME')));
